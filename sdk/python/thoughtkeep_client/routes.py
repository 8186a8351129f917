"""Generated from /api/schema by `sdk/run.sh generate`. Do not edit."""

from typing import Unpack, cast

from thoughtkeep_client import types
from thoughtkeep_client.transport import Transport, segment


class Client(Transport):
    """A method for each of Thoughtkeep's JSON routes."""

    def erase_account(self, **parameters: Unpack[types.EraseAccountQuery]) -> None:
        """Erase your account, its key and all that it holds, for good. Give your email address as `confirm`."""
        self.call("DELETE", "/api/account", query=parameters)

    def get_account(self) -> types.Account:
        """Whose key this is."""
        return cast(types.Account, self.call("GET", "/api/account"))

    def change_account(self, body: types.AccountChange) -> types.Account:
        """Set your time zone or language."""
        return cast(types.Account, self.call("PATCH", "/api/account", body=body))

    def consolidate(self, body: types.ConsolidationRequest | None = None) -> types.Consolidation:
        """Start a night now, for one user or for all."""
        return cast(types.Consolidation, self.call("POST", "/api/admin/consolidate", body=body))

    def list_eval_runs(self, **parameters: Unpack[types.ListEvalRunsQuery]) -> types.EvalRunPage:
        """The benchmark runs that you sent, newest first."""
        return cast(types.EvalRunPage, self.call("GET", "/api/admin/evals", query=parameters))

    def keep_eval_run(self, body: types.NewEvalRun) -> types.EvalRun:
        """Keep the figures of a benchmark run."""
        return cast(types.EvalRun, self.call("POST", "/api/admin/evals", body=body))

    def get_eval_run(self, id: str | int) -> types.EvalRun:
        """One benchmark run."""
        return cast(types.EvalRun, self.call("GET", f"/api/admin/evals/{segment(id)}"))

    def get_queue(self) -> types.LaneCountPage:
        """Waiting and failed jobs, by user and kind. The server's own have the nil UUID."""
        return cast(types.LaneCountPage, self.call("GET", "/api/admin/queue"))

    def retry_users_jobs(self, user_id: str | int) -> types.Retried:
        """Try one user's failed jobs again."""
        return cast(types.Retried, self.call("POST", f"/api/admin/queue/{segment(user_id)}/retry"))

    def list_users(self) -> types.AccountPage:
        """Every account."""
        return cast(types.AccountPage, self.call("GET", "/api/admin/users"))

    def list_apps(self) -> types.ConnectedAppPage:
        """The apps that you have connected through OAuth."""
        return cast(types.ConnectedAppPage, self.call("GET", "/api/apps"))

    def disconnect_app(self, id: str | int) -> None:
        """Revoke all of an app's tokens, at once."""
        self.call("DELETE", f"/api/apps/{segment(id)}")

    def revoke_calendar_feed(self) -> None:
        """Revoke your calendar feed."""
        self.call("DELETE", "/api/calendar")

    def get_calendar_feed(self) -> types.Feed:
        """Whether you have a calendar feed."""
        return cast(types.Feed, self.call("GET", "/api/calendar"))

    def create_calendar_feed(self) -> types.Feed:
        """Make the address of your calendar feed. An earlier one stops working."""
        return cast(types.Feed, self.call("POST", "/api/calendar"))

    def list_communities(self, **parameters: Unpack[types.ListCommunitiesQuery]) -> types.CommunityPage:
        """Your communities, from the roots down."""
        return cast(types.CommunityPage, self.call("GET", "/api/communities", query=parameters))

    def get_community(self, community_id: str | int) -> types.CommunityDetail:
        """A community with those above and below it, its entities and its top thoughts."""
        return cast(types.CommunityDetail, self.call("GET", f"/api/communities/{segment(community_id)}"))

    def list_conversations(
        self, **parameters: Unpack[types.ListConversationsQuery]
    ) -> types.ConversationSummaryPage:
        """List conversations, the latest used first."""
        return cast(types.ConversationSummaryPage, self.call("GET", "/api/conversations", query=parameters))

    def delete_conversation(self, id: str | int) -> None:
        """Erase a conversation for good."""
        self.call("DELETE", f"/api/conversations/{segment(id)}")

    def get_conversation(self, id: str | int) -> types.Conversation:
        """Read a conversation."""
        return cast(types.Conversation, self.call("GET", f"/api/conversations/{segment(id)}"))

    def list_doubts(self) -> types.Doubts:
        """A few thoughts that a later one may outdate or report done, the likeliest first."""
        return cast(types.Doubts, self.call("GET", "/api/doubts"))

    def list_entities(self, **parameters: Unpack[types.ListEntitiesQuery]) -> types.EntityPage:
        """List entities, newest first, or search them by name and meaning."""
        return cast(types.EntityPage, self.call("GET", "/api/entities", query=parameters))

    def delete_entity(self, id: str | int) -> None:
        """Delete an entity for good. Its thoughts stay."""
        self.call("DELETE", f"/api/entities/{segment(id)}")

    def get_entity(self, id: str | int) -> types.Entity:
        """Read one entity."""
        return cast(types.Entity, self.call("GET", f"/api/entities/{segment(id)}"))

    def edit_entity(self, id: str | int, body: types.EntityChange) -> types.Entity:
        """Rename an entity, or change its type or its other names."""
        return cast(types.Entity, self.call("PATCH", f"/api/entities/{segment(id)}", body=body))

    def merge_entities(self, id: str | int, body: types.Merger) -> types.Entity:
        """Fold other entities into this one."""
        return cast(types.Entity, self.call("POST", f"/api/entities/{segment(id)}/merge", body=body))

    def get_neighbourhood(self, id: str | int) -> types.Neighbourhood:
        """The entities, thoughts and events next to an entity in the graph."""
        return cast(types.Neighbourhood, self.call("GET", f"/api/entities/{segment(id)}/neighbourhood"))

    def list_events(self, **parameters: Unpack[types.ListEventsQuery]) -> types.EventPage:
        """List the events that thoughts tell of, the earliest first, or search them by meaning."""
        return cast(types.EventPage, self.call("GET", "/api/events", query=parameters))

    def choose_event_half(self, id: str | int, body: types.Half) -> types.Event:
        """Say which half of the day is meant, where the words leave it open."""
        return cast(types.Event, self.call("PATCH", f"/api/events/{segment(id)}", body=body))

    def decide_action(self, id: str | int, number: str | int, body: types.Decision) -> types.Exchange:
        """Confirm or decline a change that the model asked for. Actions are numbered from 1."""
        return cast(
            types.Exchange,
            self.call("POST", f"/api/exchanges/{segment(id)}/actions/{segment(number)}", body=body),
        )

    def get_graph(self, **parameters: Unpack[types.GetGraphQuery]) -> types.Picture:
        """The most mentioned entities and their relations, for drawing."""
        return cast(types.Picture, self.call("GET", "/api/graph", query=parameters))

    def get_health(self) -> types.Health:
        """200 once the server can take a capture. It needs no key."""
        return cast(types.Health, self.call("GET", "/api/health"))

    def list_imports(self) -> types.ImportPage:
        """List the latest imports."""
        return cast(types.ImportPage, self.call("GET", "/api/imports"))

    def undo_import(self, id: str | int) -> types.Import:
        """Undo an import as a whole. Its state is `undoing`, and then `undone`."""
        return cast(types.Import, self.call("DELETE", f"/api/imports/{segment(id)}"))

    def get_import(self, id: str | int) -> types.Import:
        """An import's progress and report."""
        return cast(types.Import, self.call("GET", f"/api/imports/{segment(id)}"))

    def accept_import_estimate(self, id: str | int) -> types.Import:
        """Accept an import's `llm_estimate`, so that your LLM enriches it."""
        return cast(types.Import, self.call("POST", f"/api/imports/{segment(id)}/enrich"))

    def list_inbox(self, **parameters: Unpack[types.ListInboxQuery]) -> types.TaskPage:
        """Open tasks that are in no project, newest first."""
        return cast(types.TaskPage, self.call("GET", "/api/inbox", query=parameters))

    def list_failed_jobs(self) -> types.FailedJobPage:
        """Your jobs that were set aside after failing."""
        return cast(types.FailedJobPage, self.call("GET", "/api/jobs/failed"))

    def retry_jobs(self, body: types.RetryRequest | None = None) -> types.Retried:
        """Try your failed jobs again."""
        return cast(types.Retried, self.call("POST", "/api/jobs/retry", body=body))

    def list_keys(self) -> types.CredentialPage:
        """Your API keys, without their secrets."""
        return cast(types.CredentialPage, self.call("GET", "/api/keys"))

    def create_key(self, body: types.KeyRequest) -> types.NewKey:
        """Make an API key."""
        return cast(types.NewKey, self.call("POST", "/api/keys", body=body))

    def revoke_key(self, id: str | int) -> None:
        """Revoke an API key, at once."""
        self.call("DELETE", f"/api/keys/{segment(id)}")

    def unmount_layer(self, **parameters: Unpack[types.UnmountLayerQuery]) -> None:
        """Stop reading a layer."""
        self.call("DELETE", "/api/layers", query=parameters)

    def list_layers(self, **parameters: Unpack[types.ListLayersQuery]) -> types.LayerPage:
        """List a space's layers."""
        return cast(types.LayerPage, self.call("GET", "/api/layers", query=parameters))

    def mount_layer(self, body: types.Mount) -> types.Layer:
        """Let a space read another space, or a pack."""
        return cast(types.Layer, self.call("POST", "/api/layers", body=body))

    def capture_link(self, body: types.LinksKeepNewLink) -> types.Thought:
        """Keep a link as a thought. Its page is fetched and read in the background."""
        return cast(types.Thought, self.call("POST", "/api/links", body=body))

    def reset_llm(self) -> None:
        """Erase your provider and its key, and go back to the operator's default."""
        self.call("DELETE", "/api/llm")

    def get_llm(self) -> types.LlmSetup:
        """The provider in force for you. No key is ever shown."""
        return cast(types.LlmSetup, self.call("GET", "/api/llm"))

    def choose_llm(self, body: types.LlmChoice) -> types.LlmSetup:
        """Use a provider of your own or, with no URL, choose what the operator's may do."""
        return cast(types.LlmSetup, self.call("PUT", "/api/llm", body=body))

    def try_llm(self) -> types.Trial:
        """Put one small question, with none of your text, to the provider in force."""
        return cast(types.Trial, self.call("POST", "/api/llm/test"))

    def get_llm_usage(self, **parameters: Unpack[types.GetLlmUsageQuery]) -> types.MonthUsage:
        """Tokens, cost and latency by purpose, for this month or one given as YYYY-MM."""
        return cast(types.MonthUsage, self.call("GET", "/api/llm/usage", query=parameters))

    def get_map(self, **parameters: Unpack[types.GetMapQuery]) -> types.MemoryMap:
        """Your latest thoughts as points in two or three dimensions, placed by meaning."""
        return cast(types.MemoryMap, self.call("GET", "/api/map", query=parameters))

    def list_notes(self, **parameters: Unpack[types.ListNotesQuery]) -> types.Notes:
        """List notes, newest first, or search them."""
        return cast(types.Notes, self.call("GET", "/api/notes", query=parameters))

    def create_note(self, body: types.NewNote) -> types.Thought:
        """Keep a note."""
        return cast(types.Thought, self.call("POST", "/api/notes", body=body))

    def list_split_captures(self, **parameters: Unpack[types.ListSplitCapturesQuery]) -> types.SplitCaptures:
        """The latest captures that held several notes, with their parts."""
        return cast(types.SplitCaptures, self.call("GET", "/api/notes/parts", query=parameters))

    def delete_note(self, id: str | int, **parameters: Unpack[types.DeleteNoteQuery]) -> None:
        """Move a note to the trash, or with `purge` erase it for good. A stale `version` gets a 409."""
        self.call("DELETE", f"/api/notes/{segment(id)}", query=parameters)

    def get_note(self, id: str | int) -> types.Thought:
        """Read a note."""
        return cast(types.Thought, self.call("GET", f"/api/notes/{segment(id)}"))

    def edit_note(self, id: str | int, body: types.NoteChange) -> types.Thought:
        """Rewrite or rename a note. An edit that would overwrite a later one gets a 409."""
        return cast(types.Thought, self.call("PATCH", f"/api/notes/{segment(id)}", body=body))

    def append_to_note(self, id: str | int, body: types.Addition) -> types.Thought:
        """Add a paragraph at the end of a note."""
        return cast(types.Thought, self.call("POST", f"/api/notes/{segment(id)}/append", body=body))

    def list_note_links(self, id: str | int) -> types.NoteLinks:
        """The thoughts that a note is linked to, and a few that it might be."""
        return cast(types.NoteLinks, self.call("GET", f"/api/notes/{segment(id)}/links"))

    def unlink_note(self, id: str | int, thought_id: str | int) -> None:
        """Remove a link."""
        self.call("DELETE", f"/api/notes/{segment(id)}/links/{segment(thought_id)}")

    def link_note(self, id: str | int, thought_id: str | int) -> None:
        """Link a thought to a note."""
        self.call("PUT", f"/api/notes/{segment(id)}/links/{segment(thought_id)}")

    def get_ontology(self) -> types.Kinds:
        """List the categories, entity types and relation types."""
        return cast(types.Kinds, self.call("GET", "/api/ontology"))

    def remove_kind(self, axis: str | int, name: str | int) -> None:
        """Remove a kind. What already has it keeps it."""
        self.call("DELETE", f"/api/ontology/{segment(axis)}/{segment(name)}")

    def define_kind(self, axis: str | int, name: str | int, body: types.Redefinition) -> types.Kind:
        """Add or redefine a `category`, an `entity_type` or a `relation_type`."""
        return cast(types.Kind, self.call("PUT", f"/api/ontology/{segment(axis)}/{segment(name)}", body=body))

    def list_open_loops(self, **parameters: Unpack[types.ListOpenLoopsQuery]) -> types.TaskPage:
        """Tasks that are not completed, the most salient first."""
        return cast(types.TaskPage, self.call("GET", "/api/open-loops", query=parameters))

    def get_profile(self, **parameters: Unpack[types.GetProfileQuery]) -> types.Profile:
        """What is true of you, each line resting on a thought of yours."""
        return cast(types.Profile, self.call("GET", "/api/profile", query=parameters))

    def get_topic_history(
        self, topic: str | int, **parameters: Unpack[types.GetTopicHistoryQuery]
    ) -> types.Profile:
        """What you have said on one topic of the profile, outdated or not, newest first."""
        return cast(
            types.Profile, self.call("GET", f"/api/profile/topics/{segment(topic)}", query=parameters)
        )

    def change_profile_line(self, id: str | int, body: types.Choice) -> None:
        """Pin, remove or refile the line of the thought with this id."""
        self.call("PATCH", f"/api/profile/{segment(id)}", body=body)

    def list_projects(self, **parameters: Unpack[types.ListProjectsQuery]) -> types.ProjectList:
        """List projects, active ones first."""
        return cast(types.ProjectList, self.call("GET", "/api/projects", query=parameters))

    def create_project(self, body: types.NewProject) -> types.Project:
        """Make a project. If one has that name already, it is given back."""
        return cast(types.Project, self.call("POST", "/api/projects", body=body))

    def delete_project(self, id: str | int) -> None:
        """Delete a project. Its open tasks go back to the inbox."""
        self.call("DELETE", f"/api/projects/{segment(id)}")

    def get_project(self, id: str | int) -> types.Project:
        """A project, with its ranked tasks and milestones."""
        return cast(types.Project, self.call("GET", f"/api/projects/{segment(id)}"))

    def edit_project(self, id: str | int, body: types.ProjectChange) -> types.Project:
        """Rename a project, or set its status or target date."""
        return cast(types.Project, self.call("PATCH", f"/api/projects/{segment(id)}", body=body))

    def add_milestone(self, id: str | int, body: types.MilestoneChange) -> types.Milestone:
        """Add a milestone. The date and task of one that has that label are never overwritten."""
        return cast(types.Milestone, self.call("POST", f"/api/projects/{segment(id)}/milestones", body=body))

    def delete_milestone(self, id: str | int, milestone_id: str | int) -> None:
        """Delete a milestone."""
        self.call("DELETE", f"/api/projects/{segment(id)}/milestones/{segment(milestone_id)}")

    def edit_milestone(
        self, id: str | int, milestone_id: str | int, body: types.MilestoneEdit
    ) -> types.Milestone:
        """Change, move or complete a milestone."""
        return cast(
            types.Milestone,
            self.call("PATCH", f"/api/projects/{segment(id)}/milestones/{segment(milestone_id)}", body=body),
        )

    def list_project_offers(self, id: str | int) -> types.ThoughtPage:
        """The latest thoughts and notes that name a project, and could be put in it."""
        return cast(types.ThoughtPage, self.call("GET", f"/api/projects/{segment(id)}/offers"))

    def plan_project(self, id: str | int, body: types.Brief) -> types.Plan:
        """Let the LLM plan a project from its memories. With no LLM, order its tasks by date."""
        return cast(types.Plan, self.call("POST", f"/api/projects/{segment(id)}/plan", body=body))

    def add_task(self, id: str | int, body: types.NewTask) -> types.Project:
        """Capture a task, and put it last in the project."""
        return cast(types.Project, self.call("POST", f"/api/projects/{segment(id)}/tasks", body=body))

    def remove_task(self, id: str | int, thought_id: str | int) -> None:
        """Send a task back to the inbox."""
        self.call("DELETE", f"/api/projects/{segment(id)}/tasks/{segment(thought_id)}")

    def place_task(
        self, id: str | int, thought_id: str | int, body: types.FeaturesProjectsOrderPlace
    ) -> types.Project:
        """Give a thought its place among the project's tasks. It joins the project."""
        return cast(
            types.Project,
            self.call("PUT", f"/api/projects/{segment(id)}/tasks/{segment(thought_id)}", body=body),
        )

    def list_push_subscriptions(self) -> types.Reminders:
        """The browsers that get your reminders, and the key to subscribe with."""
        return cast(types.Reminders, self.call("GET", "/api/push-subscriptions"))

    def add_push_subscription(self, body: types.PushDetails) -> types.Subscription:
        """Send reminders to a browser, for as long as the calling session or key lasts."""
        return cast(types.Subscription, self.call("POST", "/api/push-subscriptions", body=body))

    def remove_push_subscription(self, id: str | int) -> None:
        """Stop sending reminders to a browser."""
        self.call("DELETE", f"/api/push-subscriptions/{segment(id)}")

    def recall(self, body: types.Query) -> types.Recalled:
        """Find the thoughts that best answer a question, best first."""
        return cast(types.Recalled, self.call("POST", "/api/recall", body=body))

    def reset_weights(self) -> None:
        """Go back to the default weights."""
        self.call("DELETE", "/api/recall/weights")

    def get_weights(self) -> types.Tuning:
        """The weight of each ranking signal, as your feedback has moved it."""
        return cast(types.Tuning, self.call("GET", "/api/recall/weights"))

    def list_repositories(self) -> types.RepositoryPage:
        """List the repositories, with their memories counted by type."""
        return cast(types.RepositoryPage, self.call("GET", "/api/repos"))

    def brief_agent(
        self, body: types.Occasion, **parameters: Unpack[types.BriefAgentQuery]
    ) -> types.Briefing:
        """What a hook tells an agent: at the start of a conversation, or for a prompt."""
        return cast(types.Briefing, self.call("POST", "/api/repos/briefing", body=body, query=parameters))

    def consolidate_repository(
        self, body: types.Upkeep, **parameters: Unpack[types.ConsolidateRepositoryQuery]
    ) -> types.Run:
        """Draw insights from related observations, and answer when it is done."""
        return cast(types.Run, self.call("POST", "/api/repos/consolidate", body=body, query=parameters))

    def get_repository_context(self, **parameters: Unpack[types.GetRepositoryContextQuery]) -> types.Context:
        """What an agent reads first."""
        return cast(types.Context, self.call("GET", "/api/repos/context", query=parameters))

    def list_agent_conversations(
        self, **parameters: Unpack[types.ListAgentConversationsQuery]
    ) -> types.AgentConversationPage:
        """List the latest 30 conversations, with what each left."""
        return cast(
            types.AgentConversationPage, self.call("GET", "/api/repos/conversations", query=parameters)
        )

    def keep_turns(self, body: types.Turns, **parameters: Unpack[types.KeepTurnsQuery]) -> types.Kept:
        """Keep the lessons in some turns of a conversation with a coding agent. The turns are not kept."""
        return cast(types.Kept, self.call("POST", "/api/repos/conversations", body=body, query=parameters))

    def forget_agent_conversation(
        self, id: str | int, **parameters: Unpack[types.ForgetAgentConversationQuery]
    ) -> None:
        """Move all that a conversation left to the trash."""
        self.call("DELETE", f"/api/repos/conversations/{segment(id)}", query=parameters)

    def export_repository(self, **parameters: Unpack[types.ExportRepositoryQuery]) -> types.Exported:
        """A repository's memories as Markdown."""
        return cast(types.Exported, self.call("GET", "/api/repos/export", query=parameters))

    def get_intake_state(self, **parameters: Unpack[types.GetIntakeStateQuery]) -> types.IntakeState:
        """Whether automatic intake applies."""
        return cast(types.IntakeState, self.call("GET", "/api/repos/intake", query=parameters))

    def take_in_files(
        self, body: types.Intake, **parameters: Unpack[types.TakeInFilesQuery]
    ) -> types.IntakeReport:
        """Bring a repository's memories in step with the text of its files."""
        return cast(types.IntakeReport, self.call("POST", "/api/repos/intake", body=body, query=parameters))

    def list_repository_links(self, **parameters: Unpack[types.ListRepositoryLinksQuery]) -> types.LinkPage:
        """List a repository's links."""
        return cast(types.LinkPage, self.call("GET", "/api/repos/links", query=parameters))

    def link_repository(
        self, body: types.CodingLinkedReposNewLink, **parameters: Unpack[types.LinkRepositoryQuery]
    ) -> types.FeaturesCodingLinkedReposLink:
        """Link a repository to another."""
        return cast(
            types.FeaturesCodingLinkedReposLink,
            self.call("POST", "/api/repos/links", body=body, query=parameters),
        )

    def remove_repository_link(self, id: str | int) -> None:
        """Take a link away."""
        self.call("DELETE", f"/api/repos/links/{segment(id)}")

    def maintain_repository(
        self, body: types.Upkeep, **parameters: Unpack[types.MaintainRepositoryQuery]
    ) -> types.Run:
        """Expire and fold memories, and answer when it is done."""
        return cast(types.Run, self.call("POST", "/api/repos/maintenance", body=body, query=parameters))

    def store_memory(
        self, body: types.AuthoredMemory, **parameters: Unpack[types.StoreMemoryQuery]
    ) -> types.Stored:
        """Store a memory. The same text again gives 200 and the first one."""
        return cast(types.Stored, self.call("POST", "/api/repos/memories", body=body, query=parameters))

    def judge_memory(
        self, id: str | int, body: types.Feedback, **parameters: Unpack[types.JudgeMemoryQuery]
    ) -> types.Standing:
        """Say whether a memory was of use."""
        return cast(
            types.Standing,
            self.call("POST", f"/api/repos/memories/{segment(id)}/feedback", body=body, query=parameters),
        )

    def forget_memory(
        self, id: str | int, body: types.ForgetReason, **parameters: Unpack[types.ForgetMemoryQuery]
    ) -> types.CodingMemoriesMemory:
        """Move a memory to the trash."""
        return cast(
            types.CodingMemoriesMemory,
            self.call("POST", f"/api/repos/memories/{segment(id)}/forget", body=body, query=parameters),
        )

    def trace_memory(self, id: str | int, **parameters: Unpack[types.TraceMemoryQuery]) -> types.Lineage:
        """What a memory replaced, and what replaced it."""
        return cast(
            types.Lineage, self.call("GET", f"/api/repos/memories/{segment(id)}/history", query=parameters)
        )

    def list_packs(self) -> types.InstalledPackPage:
        """List the packs that were imported."""
        return cast(types.InstalledPackPage, self.call("GET", "/api/repos/packs"))

    def import_pack(
        self, body: types.PackImport, **parameters: Unpack[types.ImportPackQuery]
    ) -> types.PackReport:
        """Mount a pack on a repository, or take it in as the repository's own memories."""
        return cast(types.PackReport, self.call("POST", "/api/repos/packs", body=body, query=parameters))

    def export_pack(
        self, body: types.PackChoice, **parameters: Unpack[types.ExportPackQuery]
    ) -> types.Exported:
        """A repository's memories as an `.eidet` pack."""
        return cast(types.Exported, self.call("POST", "/api/repos/packs/export", body=body, query=parameters))

    def remove_pack(self, id: str | int) -> None:
        """Erase a pack, by the id of its space."""
        self.call("DELETE", f"/api/repos/packs/{segment(id)}")

    def assess_quality(self, **parameters: Unpack[types.AssessQualityQuery]) -> types.Quality:
        """Score a repository's memory, with suggestions."""
        return cast(types.Quality, self.call("GET", "/api/repos/quality", query=parameters))

    def recall_memories(
        self, body: types.Search, **parameters: Unpack[types.RecallMemoriesQuery]
    ) -> types.Matches:
        """Search a repository and its layers."""
        return cast(types.Matches, self.call("POST", "/api/repos/recall", body=body, query=parameters))

    def get_repository_settings(
        self, **parameters: Unpack[types.GetRepositorySettingsQuery]
    ) -> types.Preferences:
        """A repository's settings."""
        return cast(types.Preferences, self.call("GET", "/api/repos/settings", query=parameters))

    def change_repository_settings(
        self, body: types.PreferenceEdit, **parameters: Unpack[types.ChangeRepositorySettingsQuery]
    ) -> types.Preferences:
        """Change a repository's settings, making the repository if it is new."""
        return cast(types.Preferences, self.call("PATCH", "/api/repos/settings", body=body, query=parameters))

    def list_sessions(self) -> types.CredentialPage:
        """The browsers that are signed in to your account."""
        return cast(types.CredentialPage, self.call("GET", "/api/sessions"))

    def revoke_session(self, id: str | int) -> None:
        """Sign a browser out, at once."""
        self.call("DELETE", f"/api/sessions/{segment(id)}")

    def undo_sleep_action(self, action_id: str | int) -> types.MemorySleepUndoableAction:
        """Take an action back. No later run does it again."""
        return cast(
            types.MemorySleepUndoableAction,
            self.call("POST", f"/api/sleep/actions/{segment(action_id)}/undo"),
        )

    def list_sleep_runs(self, **parameters: Unpack[types.ListSleepRunsQuery]) -> types.RunPage:
        """Your runs, newest first."""
        return cast(types.RunPage, self.call("GET", "/api/sleep/runs", query=parameters))

    def start_sleep_run(self, body: types.RunRequest | None = None) -> types.Run:
        """Consolidate your memory now."""
        return cast(types.Run, self.call("POST", "/api/sleep/runs", body=body))

    def get_sleep_run(self, run_id: str | int) -> types.Run:
        """A run, with each finished step's counts and time."""
        return cast(types.Run, self.call("GET", f"/api/sleep/runs/{segment(run_id)}"))

    def list_sleep_actions(
        self, run_id: str | int, **parameters: Unpack[types.ListSleepActionsQuery]
    ) -> types.ActionPage:
        """What a run expired, folded or merged."""
        return cast(
            types.ActionPage, self.call("GET", f"/api/sleep/runs/{segment(run_id)}/actions", query=parameters)
        )

    def list_spaces(self) -> types.SpaceSummaryPage:
        """Your spaces, and how many thoughts each holds."""
        return cast(types.SpaceSummaryPage, self.call("GET", "/api/spaces"))

    def get_status(self) -> types.StoreStatus:
        """Your counts, your backlog, and anything that is degraded."""
        return cast(types.StoreStatus, self.call("GET", "/api/status"))

    def sync_delete(self, body: types.Deletion) -> types.Synced:
        """Move a deleted file's thought to the trash, unless it was edited here."""
        return cast(types.Synced, self.call("POST", "/api/sync/delete", body=body))

    def sync_move(self, body: types.Move) -> types.Synced:
        """Let a thought follow its file to another path, or out of the trash."""
        return cast(types.Synced, self.call("POST", "/api/sync/move", body=body))

    def plan_sync(self, body: types.Listing) -> types.SyncPlan:
        """Which files of a folder are new, changed, moved or missing. It changes nothing."""
        return cast(types.SyncPlan, self.call("POST", "/api/sync/plan", body=body))

    def list_tags(self, **parameters: Unpack[types.ListTagsQuery]) -> types.TagList:
        """The commonest tags."""
        return cast(types.TagList, self.call("GET", "/api/tags", query=parameters))

    def list_thoughts(self, **parameters: Unpack[types.ListThoughtsQuery]) -> types.ThoughtPage:
        """List thoughts, newest first."""
        return cast(types.ThoughtPage, self.call("GET", "/api/thoughts", query=parameters))

    def capture_thought(self, body: types.Draft) -> types.Thought:
        """Keep a thought. A repeated `client_id` gives 200 and the same thought."""
        return cast(types.Thought, self.call("POST", "/api/thoughts", body=body))

    def capture_batch(self, body: types.Batch) -> types.BatchResults:
        """Keep many thoughts. The results are in the same order, and a refused one stops no other."""
        return cast(types.BatchResults, self.call("POST", "/api/thoughts/batch", body=body))

    def delete_thought(self, id: str | int, **parameters: Unpack[types.DeleteThoughtQuery]) -> None:
        """Move a thought to the trash, or with `purge` erase it for good."""
        self.call("DELETE", f"/api/thoughts/{segment(id)}", query=parameters)

    def get_thought(self, id: str | int) -> types.Thought:
        """Read one thought, also from the trash."""
        return cast(types.Thought, self.call("GET", f"/api/thoughts/{segment(id)}"))

    def edit_thought(self, id: str | int, body: types.Change) -> types.Thought:
        """Change a thought. A new text makes a version."""
        return cast(types.Thought, self.call("PATCH", f"/api/thoughts/{segment(id)}", body=body))

    def get_file_contents(
        self, id: str | int, **parameters: Unpack[types.GetFileContentsQuery]
    ) -> types.Contents:
        """How far a thought's file has been read, and its text from this `section` on."""
        return cast(
            types.Contents, self.call("GET", f"/api/thoughts/{segment(id)}/contents", query=parameters)
        )

    def correct_thought(self, id: str | int, body: types.Correction) -> types.Thought:
        """Capture what is true instead. The new thought outdates this one, and is the reply."""
        return cast(types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/correction", body=body))

    def give_feedback(self, id: str | int, body: types.Feedback) -> types.Standing:
        """Say whether a recalled thought was of use: an echo, or a fizzle."""
        return cast(types.Standing, self.call("POST", f"/api/thoughts/{segment(id)}/feedback", body=body))

    def fetch_page(self, id: str | int, body: types.Fetch | None = None) -> types.Thought:
        """Fetch the page of an address that a thought mentions, or try its link again."""
        return cast(types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/fetch", body=body))

    def get_history(self, id: str | int, **parameters: Unpack[types.GetHistoryQuery]) -> types.History:
        """A thought's versions, the latest page first, and the thoughts that it replaced or was replaced by."""
        return cast(types.History, self.call("GET", f"/api/thoughts/{segment(id)}/history", query=parameters))

    def interpret_thought(self, id: str | int) -> types.Proposal:
        """Propose a cleaned-up text, and say whether it deviates. Nothing changes."""
        return cast(types.Proposal, self.call("POST", f"/api/thoughts/{segment(id)}/interpret"))

    def confirm_interpretation(self, id: str | int, body: types.Confirmation) -> types.Thought:
        """Make a proposed text the next version. `raw_text` stays as it was sent."""
        return cast(
            types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/interpret/confirm", body=body)
        )

    def read_file_again(self, id: str | int) -> types.Thought:
        """Have a thought's file read again, after a limit was raised, say."""
        return cast(types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/read"))

    def restore_thought(self, id: str | int) -> types.Thought:
        """Bring a thought back from the trash."""
        return cast(types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/restore"))

    def get_understanding(self, id: str | int) -> types.Understanding:
        """A thought's one-liner, summary, parts, entities, events and links."""
        return cast(types.Understanding, self.call("GET", f"/api/thoughts/{segment(id)}/understanding"))

    def settle_thought(self, id: str | int, body: types.Verdict) -> types.Thought:
        """Say that a thought is still true or outdated, or that a task is done or not."""
        return cast(types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/verdict", body=body))

    def get_usage(self, **parameters: Unpack[types.GetUsageQuery]) -> types.Usage:
        """Your operations by the hour, a log of the latest, and the LLM's spend by the day."""
        return cast(types.Usage, self.call("GET", "/api/usage", query=parameters))
