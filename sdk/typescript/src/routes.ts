// Generated from /api/schema by `sdk/run.sh generate`. Do not edit.
import { segment, Transport } from "./transport.js";
import type * as types from "./types.js";

/** A method for each of Thoughtkeep's JSON routes. */
export class Client extends Transport {
  /** Erase your account, its key and all that it holds, for good. Give your email address as `confirm`. */
  eraseAccount(query?: types.EraseAccountQuery): Promise<void> {
    return this.call("DELETE", `/api/account`, { query });
  }

  /** Whose key this is. */
  getAccount(): Promise<types.Account> {
    return this.call("GET", `/api/account`);
  }

  /** Set your time zone or language. */
  changeAccount(body: types.AccountChange): Promise<types.Account> {
    return this.call("PATCH", `/api/account`, { body });
  }

  /** Start a night now, for one user or for all. */
  consolidate(body?: types.ConsolidationRequest): Promise<types.Consolidation> {
    return this.call("POST", `/api/admin/consolidate`, { body });
  }

  /** The benchmark runs that you sent, newest first. */
  listEvalRuns(query?: types.ListEvalRunsQuery): Promise<types.EvalRunPage> {
    return this.call("GET", `/api/admin/evals`, { query });
  }

  /** Keep the figures of a benchmark run. */
  keepEvalRun(body: types.NewEvalRun): Promise<types.EvalRun> {
    return this.call("POST", `/api/admin/evals`, { body });
  }

  /** One benchmark run. */
  getEvalRun(id: string | number): Promise<types.EvalRun> {
    return this.call("GET", `/api/admin/evals/${segment(id)}`);
  }

  /** Waiting and failed jobs, by user and kind. The server's own have the nil UUID. */
  getQueue(): Promise<types.LaneCountPage> {
    return this.call("GET", `/api/admin/queue`);
  }

  /** Try one user's failed jobs again. */
  retryUsersJobs(userId: string | number): Promise<types.Retried> {
    return this.call("POST", `/api/admin/queue/${segment(userId)}/retry`);
  }

  /** Every account. */
  listUsers(): Promise<types.AccountPage> {
    return this.call("GET", `/api/admin/users`);
  }

  /** The apps that you have connected through OAuth. */
  listApps(): Promise<types.ConnectedAppPage> {
    return this.call("GET", `/api/apps`);
  }

  /** Revoke all of an app's tokens, at once. */
  disconnectApp(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/apps/${segment(id)}`);
  }

  /** Revoke your calendar feed. */
  revokeCalendarFeed(): Promise<void> {
    return this.call("DELETE", `/api/calendar`);
  }

  /** Whether you have a calendar feed. */
  getCalendarFeed(): Promise<types.Feed> {
    return this.call("GET", `/api/calendar`);
  }

  /** Make the address of your calendar feed. An earlier one stops working. */
  createCalendarFeed(): Promise<types.Feed> {
    return this.call("POST", `/api/calendar`);
  }

  /** Your communities, from the roots down. */
  listCommunities(query?: types.ListCommunitiesQuery): Promise<types.CommunityPage> {
    return this.call("GET", `/api/communities`, { query });
  }

  /** A community with those above and below it, its entities and its top thoughts. */
  getCommunity(communityId: string | number): Promise<types.CommunityDetail> {
    return this.call("GET", `/api/communities/${segment(communityId)}`);
  }

  /** List conversations, the latest used first. */
  listConversations(query?: types.ListConversationsQuery): Promise<types.ConversationSummaryPage> {
    return this.call("GET", `/api/conversations`, { query });
  }

  /** Erase a conversation for good. */
  deleteConversation(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/conversations/${segment(id)}`);
  }

  /** Read a conversation. */
  getConversation(id: string | number): Promise<types.Conversation> {
    return this.call("GET", `/api/conversations/${segment(id)}`);
  }

  /** A few thoughts that a later one may outdate or report done, the likeliest first. */
  listDoubts(): Promise<types.Doubts> {
    return this.call("GET", `/api/doubts`);
  }

  /** List entities, newest first, or search them by name and meaning. */
  listEntities(query?: types.ListEntitiesQuery): Promise<types.EntityPage> {
    return this.call("GET", `/api/entities`, { query });
  }

  /** Delete an entity for good. Its thoughts stay. */
  deleteEntity(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/entities/${segment(id)}`);
  }

  /** Read one entity. */
  getEntity(id: string | number): Promise<types.Entity> {
    return this.call("GET", `/api/entities/${segment(id)}`);
  }

  /** Rename an entity, or change its type or its other names. */
  editEntity(id: string | number, body: types.EntityChange): Promise<types.Entity> {
    return this.call("PATCH", `/api/entities/${segment(id)}`, { body });
  }

  /** Fold other entities into this one. */
  mergeEntities(id: string | number, body: types.Merger): Promise<types.Entity> {
    return this.call("POST", `/api/entities/${segment(id)}/merge`, { body });
  }

  /** The entities, thoughts and events next to an entity in the graph. */
  getNeighbourhood(id: string | number): Promise<types.Neighbourhood> {
    return this.call("GET", `/api/entities/${segment(id)}/neighbourhood`);
  }

  /** List the events that thoughts tell of, the earliest first, or search them by meaning. */
  listEvents(query?: types.ListEventsQuery): Promise<types.EventPage> {
    return this.call("GET", `/api/events`, { query });
  }

  /** Say which half of the day is meant, where the words leave it open. */
  chooseEventHalf(id: string | number, body: types.Half): Promise<types.Event> {
    return this.call("PATCH", `/api/events/${segment(id)}`, { body });
  }

  /** Confirm or decline a change that the model asked for. Actions are numbered from 1. */
  decideAction(id: string | number, number: string | number, body: types.Decision): Promise<types.Exchange> {
    return this.call("POST", `/api/exchanges/${segment(id)}/actions/${segment(number)}`, { body });
  }

  /** The most mentioned entities and their relations, for drawing. */
  getGraph(query?: types.GetGraphQuery): Promise<types.Picture> {
    return this.call("GET", `/api/graph`, { query });
  }

  /** 200 once the server can take a capture. It needs no key. */
  getHealth(): Promise<types.Health> {
    return this.call("GET", `/api/health`);
  }

  /** List the latest imports. */
  listImports(): Promise<types.ImportPage> {
    return this.call("GET", `/api/imports`);
  }

  /** Undo an import as a whole. Its state is `undoing`, and then `undone`. */
  undoImport(id: string | number): Promise<types.Import> {
    return this.call("DELETE", `/api/imports/${segment(id)}`);
  }

  /** An import's progress and report. */
  getImport(id: string | number): Promise<types.Import> {
    return this.call("GET", `/api/imports/${segment(id)}`);
  }

  /** Accept an import's `llm_estimate`, so that your LLM enriches it. */
  acceptImportEstimate(id: string | number): Promise<types.Import> {
    return this.call("POST", `/api/imports/${segment(id)}/enrich`);
  }

  /** Open tasks that are in no project, newest first. */
  listInbox(query?: types.ListInboxQuery): Promise<types.TaskPage> {
    return this.call("GET", `/api/inbox`, { query });
  }

  /** Your jobs that were set aside after failing. */
  listFailedJobs(): Promise<types.FailedJobPage> {
    return this.call("GET", `/api/jobs/failed`);
  }

  /** Try your failed jobs again. */
  retryJobs(body?: types.RetryRequest): Promise<types.Retried> {
    return this.call("POST", `/api/jobs/retry`, { body });
  }

  /** Your API keys, without their secrets. */
  listKeys(): Promise<types.CredentialPage> {
    return this.call("GET", `/api/keys`);
  }

  /** Make an API key. */
  createKey(body: types.KeyRequest): Promise<types.NewKey> {
    return this.call("POST", `/api/keys`, { body });
  }

  /** Revoke an API key, at once. */
  revokeKey(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/keys/${segment(id)}`);
  }

  /** Stop reading a layer. */
  unmountLayer(query: types.UnmountLayerQuery): Promise<void> {
    return this.call("DELETE", `/api/layers`, { query });
  }

  /** List a space's layers. */
  listLayers(query?: types.ListLayersQuery): Promise<types.LayerPage> {
    return this.call("GET", `/api/layers`, { query });
  }

  /** Let a space read another space, or a pack. */
  mountLayer(body: types.Mount): Promise<types.Layer> {
    return this.call("POST", `/api/layers`, { body });
  }

  /** Keep a link as a thought. Its page is fetched and read in the background. */
  captureLink(body: types.LinksKeepNewLink): Promise<types.Thought> {
    return this.call("POST", `/api/links`, { body });
  }

  /** Erase your provider and its key, and go back to the operator's default. */
  resetLlm(): Promise<void> {
    return this.call("DELETE", `/api/llm`);
  }

  /** The provider in force for you. No key is ever shown. */
  getLlm(): Promise<types.LlmSetup> {
    return this.call("GET", `/api/llm`);
  }

  /** Use a provider of your own or, with no URL, choose what the operator's may do. */
  chooseLlm(body: types.LlmChoice): Promise<types.LlmSetup> {
    return this.call("PUT", `/api/llm`, { body });
  }

  /** Put one small question, with none of your text, to the provider in force. */
  tryLlm(): Promise<types.Trial> {
    return this.call("POST", `/api/llm/test`);
  }

  /** Tokens, cost and latency by purpose, for this month or one given as YYYY-MM. */
  getLlmUsage(query?: types.GetLlmUsageQuery): Promise<types.MonthUsage> {
    return this.call("GET", `/api/llm/usage`, { query });
  }

  /** Your latest thoughts as points in two or three dimensions, placed by meaning. */
  getMap(query?: types.GetMapQuery): Promise<types.MemoryMap> {
    return this.call("GET", `/api/map`, { query });
  }

  /** List notes, newest first, or search them. */
  listNotes(query?: types.ListNotesQuery): Promise<types.Notes> {
    return this.call("GET", `/api/notes`, { query });
  }

  /** Keep a note. */
  createNote(body: types.NewNote): Promise<types.Thought> {
    return this.call("POST", `/api/notes`, { body });
  }

  /** The latest captures that held several notes, with their parts. */
  listSplitCaptures(query?: types.ListSplitCapturesQuery): Promise<types.SplitCaptures> {
    return this.call("GET", `/api/notes/parts`, { query });
  }

  /** Move a note to the trash, or with `purge` erase it for good. A stale `version` gets a 409. */
  deleteNote(id: string | number, query?: types.DeleteNoteQuery): Promise<void> {
    return this.call("DELETE", `/api/notes/${segment(id)}`, { query });
  }

  /** Read a note. */
  getNote(id: string | number): Promise<types.Thought> {
    return this.call("GET", `/api/notes/${segment(id)}`);
  }

  /** Rewrite or rename a note. An edit that would overwrite a later one gets a 409. */
  editNote(id: string | number, body: types.NoteChange): Promise<types.Thought> {
    return this.call("PATCH", `/api/notes/${segment(id)}`, { body });
  }

  /** Add a paragraph at the end of a note. */
  appendToNote(id: string | number, body: types.Addition): Promise<types.Thought> {
    return this.call("POST", `/api/notes/${segment(id)}/append`, { body });
  }

  /** The thoughts that a note is linked to, and a few that it might be. */
  listNoteLinks(id: string | number): Promise<types.NoteLinks> {
    return this.call("GET", `/api/notes/${segment(id)}/links`);
  }

  /** Remove a link. */
  unlinkNote(id: string | number, thoughtId: string | number): Promise<void> {
    return this.call("DELETE", `/api/notes/${segment(id)}/links/${segment(thoughtId)}`);
  }

  /** Link a thought to a note. */
  linkNote(id: string | number, thoughtId: string | number): Promise<void> {
    return this.call("PUT", `/api/notes/${segment(id)}/links/${segment(thoughtId)}`);
  }

  /** List the categories, entity types and relation types. */
  getOntology(): Promise<types.Kinds> {
    return this.call("GET", `/api/ontology`);
  }

  /** Remove a kind. What already has it keeps it. */
  removeKind(axis: string | number, name: string | number): Promise<void> {
    return this.call("DELETE", `/api/ontology/${segment(axis)}/${segment(name)}`);
  }

  /** Add or redefine a `category`, an `entity_type` or a `relation_type`. */
  defineKind(axis: string | number, name: string | number, body: types.Redefinition): Promise<types.Kind> {
    return this.call("PUT", `/api/ontology/${segment(axis)}/${segment(name)}`, { body });
  }

  /** Tasks that are not completed, the most salient first. */
  listOpenLoops(query?: types.ListOpenLoopsQuery): Promise<types.TaskPage> {
    return this.call("GET", `/api/open-loops`, { query });
  }

  /** What is true of you, each line resting on a thought of yours. */
  getProfile(query?: types.GetProfileQuery): Promise<types.Profile> {
    return this.call("GET", `/api/profile`, { query });
  }

  /** What you have said on one topic of the profile, outdated or not, newest first. */
  getTopicHistory(topic: string | number, query?: types.GetTopicHistoryQuery): Promise<types.Profile> {
    return this.call("GET", `/api/profile/topics/${segment(topic)}`, { query });
  }

  /** Pin, remove or refile the line of the thought with this id. */
  changeProfileLine(id: string | number, body: types.Choice): Promise<void> {
    return this.call("PATCH", `/api/profile/${segment(id)}`, { body });
  }

  /** List projects, active ones first. */
  listProjects(query?: types.ListProjectsQuery): Promise<types.ProjectList> {
    return this.call("GET", `/api/projects`, { query });
  }

  /** Make a project. If one has that name already, it is given back. */
  createProject(body: types.NewProject): Promise<types.Project> {
    return this.call("POST", `/api/projects`, { body });
  }

  /** Delete a project. Its open tasks go back to the inbox. */
  deleteProject(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/projects/${segment(id)}`);
  }

  /** A project, with its ranked tasks and milestones. */
  getProject(id: string | number): Promise<types.Project> {
    return this.call("GET", `/api/projects/${segment(id)}`);
  }

  /** Rename a project, or set its status or target date. */
  editProject(id: string | number, body: types.ProjectChange): Promise<types.Project> {
    return this.call("PATCH", `/api/projects/${segment(id)}`, { body });
  }

  /** Add a milestone. The date and task of one that has that label are never overwritten. */
  addMilestone(id: string | number, body: types.MilestoneChange): Promise<types.Milestone> {
    return this.call("POST", `/api/projects/${segment(id)}/milestones`, { body });
  }

  /** Delete a milestone. */
  deleteMilestone(id: string | number, milestoneId: string | number): Promise<void> {
    return this.call("DELETE", `/api/projects/${segment(id)}/milestones/${segment(milestoneId)}`);
  }

  /** Change, move or complete a milestone. */
  editMilestone(id: string | number, milestoneId: string | number, body: types.MilestoneEdit): Promise<types.Milestone> {
    return this.call("PATCH", `/api/projects/${segment(id)}/milestones/${segment(milestoneId)}`, { body });
  }

  /** The latest thoughts and notes that name a project, and could be put in it. */
  listProjectOffers(id: string | number): Promise<types.ThoughtPage> {
    return this.call("GET", `/api/projects/${segment(id)}/offers`);
  }

  /** Let the LLM plan a project from its memories. With no LLM, order its tasks by date. */
  planProject(id: string | number, body: types.Brief): Promise<types.Plan> {
    return this.call("POST", `/api/projects/${segment(id)}/plan`, { body });
  }

  /** Capture a task, and put it last in the project. */
  addTask(id: string | number, body: types.NewTask): Promise<types.Project> {
    return this.call("POST", `/api/projects/${segment(id)}/tasks`, { body });
  }

  /** Send a task back to the inbox. */
  removeTask(id: string | number, thoughtId: string | number): Promise<void> {
    return this.call("DELETE", `/api/projects/${segment(id)}/tasks/${segment(thoughtId)}`);
  }

  /** Give a thought its place among the project's tasks. It joins the project. */
  placeTask(id: string | number, thoughtId: string | number, body: types.FeaturesProjectsOrderPlace): Promise<types.Project> {
    return this.call("PUT", `/api/projects/${segment(id)}/tasks/${segment(thoughtId)}`, { body });
  }

  /** The browsers that get your reminders, and the key to subscribe with. */
  listPushSubscriptions(): Promise<types.Reminders> {
    return this.call("GET", `/api/push-subscriptions`);
  }

  /** Send reminders to a browser, for as long as the calling session or key lasts. */
  addPushSubscription(body: types.PushDetails): Promise<types.Subscription> {
    return this.call("POST", `/api/push-subscriptions`, { body });
  }

  /** Stop sending reminders to a browser. */
  removePushSubscription(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/push-subscriptions/${segment(id)}`);
  }

  /** Find the thoughts that best answer a question, best first. */
  recall(body: types.Query): Promise<types.Recalled> {
    return this.call("POST", `/api/recall`, { body });
  }

  /** Go back to the default weights. */
  resetWeights(): Promise<void> {
    return this.call("DELETE", `/api/recall/weights`);
  }

  /** The weight of each ranking signal, as your feedback has moved it. */
  getWeights(): Promise<types.Tuning> {
    return this.call("GET", `/api/recall/weights`);
  }

  /** List the repositories, with their memories counted by type. */
  listRepositories(): Promise<types.RepositoryPage> {
    return this.call("GET", `/api/repos`);
  }

  /** What a hook tells an agent: at the start of a conversation, or for a prompt. */
  briefAgent(body: types.Occasion, query: types.BriefAgentQuery): Promise<types.Briefing> {
    return this.call("POST", `/api/repos/briefing`, { body, query });
  }

  /** Draw insights from related observations, and answer when it is done. */
  consolidateRepository(body: types.Upkeep, query: types.ConsolidateRepositoryQuery): Promise<types.Run> {
    return this.call("POST", `/api/repos/consolidate`, { body, query });
  }

  /** What an agent reads first. */
  getRepositoryContext(query: types.GetRepositoryContextQuery): Promise<types.Context> {
    return this.call("GET", `/api/repos/context`, { query });
  }

  /** List the latest 30 conversations, with what each left. */
  listAgentConversations(query: types.ListAgentConversationsQuery): Promise<types.AgentConversationPage> {
    return this.call("GET", `/api/repos/conversations`, { query });
  }

  /** Keep the lessons in some turns of a conversation with a coding agent. The turns are not kept. */
  keepTurns(body: types.Turns, query: types.KeepTurnsQuery): Promise<types.Kept> {
    return this.call("POST", `/api/repos/conversations`, { body, query });
  }

  /** Move all that a conversation left to the trash. */
  forgetAgentConversation(id: string | number, query: types.ForgetAgentConversationQuery): Promise<void> {
    return this.call("DELETE", `/api/repos/conversations/${segment(id)}`, { query });
  }

  /** A repository's memories as Markdown. */
  exportRepository(query: types.ExportRepositoryQuery): Promise<types.Exported> {
    return this.call("GET", `/api/repos/export`, { query });
  }

  /** Whether automatic intake applies. */
  getIntakeState(query: types.GetIntakeStateQuery): Promise<types.IntakeState> {
    return this.call("GET", `/api/repos/intake`, { query });
  }

  /** Bring a repository's memories in step with the text of its files. */
  takeInFiles(body: types.Intake, query: types.TakeInFilesQuery): Promise<types.IntakeReport> {
    return this.call("POST", `/api/repos/intake`, { body, query });
  }

  /** List a repository's links. */
  listRepositoryLinks(query: types.ListRepositoryLinksQuery): Promise<types.LinkPage> {
    return this.call("GET", `/api/repos/links`, { query });
  }

  /** Link a repository to another. */
  linkRepository(body: types.CodingLinkedReposNewLink, query: types.LinkRepositoryQuery): Promise<types.FeaturesCodingLinkedReposLink> {
    return this.call("POST", `/api/repos/links`, { body, query });
  }

  /** Take a link away. */
  removeRepositoryLink(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/repos/links/${segment(id)}`);
  }

  /** Expire and fold memories, and answer when it is done. */
  maintainRepository(body: types.Upkeep, query: types.MaintainRepositoryQuery): Promise<types.Run> {
    return this.call("POST", `/api/repos/maintenance`, { body, query });
  }

  /** Store a memory. The same text again gives 200 and the first one. */
  storeMemory(body: types.AuthoredMemory, query: types.StoreMemoryQuery): Promise<types.Stored> {
    return this.call("POST", `/api/repos/memories`, { body, query });
  }

  /** Say whether a memory was of use. */
  judgeMemory(id: string | number, body: types.Feedback, query: types.JudgeMemoryQuery): Promise<types.Standing> {
    return this.call("POST", `/api/repos/memories/${segment(id)}/feedback`, { body, query });
  }

  /** Move a memory to the trash. */
  forgetMemory(id: string | number, body: types.ForgetReason, query: types.ForgetMemoryQuery): Promise<types.CodingMemoriesMemory> {
    return this.call("POST", `/api/repos/memories/${segment(id)}/forget`, { body, query });
  }

  /** What a memory replaced, and what replaced it. */
  traceMemory(id: string | number, query: types.TraceMemoryQuery): Promise<types.Lineage> {
    return this.call("GET", `/api/repos/memories/${segment(id)}/history`, { query });
  }

  /** List the packs that were imported. */
  listPacks(): Promise<types.InstalledPackPage> {
    return this.call("GET", `/api/repos/packs`);
  }

  /** Mount a pack on a repository, or take it in as the repository's own memories. */
  importPack(body: types.PackImport, query: types.ImportPackQuery): Promise<types.PackReport> {
    return this.call("POST", `/api/repos/packs`, { body, query });
  }

  /** A repository's memories as an `.eidet` pack. */
  exportPack(body: types.PackChoice, query: types.ExportPackQuery): Promise<types.Exported> {
    return this.call("POST", `/api/repos/packs/export`, { body, query });
  }

  /** Erase a pack, by the id of its space. */
  removePack(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/repos/packs/${segment(id)}`);
  }

  /** Score a repository's memory, with suggestions. */
  assessQuality(query: types.AssessQualityQuery): Promise<types.Quality> {
    return this.call("GET", `/api/repos/quality`, { query });
  }

  /** Search a repository and its layers. */
  recallMemories(body: types.Search, query: types.RecallMemoriesQuery): Promise<types.Matches> {
    return this.call("POST", `/api/repos/recall`, { body, query });
  }

  /** A repository's settings. */
  getRepositorySettings(query: types.GetRepositorySettingsQuery): Promise<types.Preferences> {
    return this.call("GET", `/api/repos/settings`, { query });
  }

  /** Change a repository's settings, making the repository if it is new. */
  changeRepositorySettings(body: types.PreferenceEdit, query: types.ChangeRepositorySettingsQuery): Promise<types.Preferences> {
    return this.call("PATCH", `/api/repos/settings`, { body, query });
  }

  /** The browsers that are signed in to your account. */
  listSessions(): Promise<types.CredentialPage> {
    return this.call("GET", `/api/sessions`);
  }

  /** Sign a browser out, at once. */
  revokeSession(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/sessions/${segment(id)}`);
  }

  /** Take an action back. No later run does it again. */
  undoSleepAction(actionId: string | number): Promise<types.MemorySleepUndoableAction> {
    return this.call("POST", `/api/sleep/actions/${segment(actionId)}/undo`);
  }

  /** Your runs, newest first. */
  listSleepRuns(query?: types.ListSleepRunsQuery): Promise<types.RunPage> {
    return this.call("GET", `/api/sleep/runs`, { query });
  }

  /** Consolidate your memory now. */
  startSleepRun(body?: types.RunRequest): Promise<types.Run> {
    return this.call("POST", `/api/sleep/runs`, { body });
  }

  /** A run, with each finished step's counts and time. */
  getSleepRun(runId: string | number): Promise<types.Run> {
    return this.call("GET", `/api/sleep/runs/${segment(runId)}`);
  }

  /** What a run expired, folded or merged. */
  listSleepActions(runId: string | number, query?: types.ListSleepActionsQuery): Promise<types.ActionPage> {
    return this.call("GET", `/api/sleep/runs/${segment(runId)}/actions`, { query });
  }

  /** Your spaces, and how many thoughts each holds. */
  listSpaces(): Promise<types.SpaceSummaryPage> {
    return this.call("GET", `/api/spaces`);
  }

  /** Your counts, your backlog, and anything that is degraded. */
  getStatus(): Promise<types.StoreStatus> {
    return this.call("GET", `/api/status`);
  }

  /** Move a deleted file's thought to the trash, unless it was edited here. */
  syncDelete(body: types.Deletion): Promise<types.Synced> {
    return this.call("POST", `/api/sync/delete`, { body });
  }

  /** Let a thought follow its file to another path, or out of the trash. */
  syncMove(body: types.Move): Promise<types.Synced> {
    return this.call("POST", `/api/sync/move`, { body });
  }

  /** Which files of a folder are new, changed, moved or missing. It changes nothing. */
  planSync(body: types.Listing): Promise<types.SyncPlan> {
    return this.call("POST", `/api/sync/plan`, { body });
  }

  /** The commonest tags. */
  listTags(query?: types.ListTagsQuery): Promise<types.TagList> {
    return this.call("GET", `/api/tags`, { query });
  }

  /** List thoughts, newest first. */
  listThoughts(query?: types.ListThoughtsQuery): Promise<types.ThoughtPage> {
    return this.call("GET", `/api/thoughts`, { query });
  }

  /** Keep a thought. A repeated `client_id` gives 200 and the same thought. */
  captureThought(body: types.Draft): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts`, { body });
  }

  /** Keep many thoughts. The results are in the same order, and a refused one stops no other. */
  captureBatch(body: types.Batch): Promise<types.BatchResults> {
    return this.call("POST", `/api/thoughts/batch`, { body });
  }

  /** Move a thought to the trash, or with `purge` erase it for good. */
  deleteThought(id: string | number, query?: types.DeleteThoughtQuery): Promise<void> {
    return this.call("DELETE", `/api/thoughts/${segment(id)}`, { query });
  }

  /** Read one thought, also from the trash. */
  getThought(id: string | number): Promise<types.Thought> {
    return this.call("GET", `/api/thoughts/${segment(id)}`);
  }

  /** Change a thought. A new text makes a version. */
  editThought(id: string | number, body: types.Change): Promise<types.Thought> {
    return this.call("PATCH", `/api/thoughts/${segment(id)}`, { body });
  }

  /** How far a thought's file has been read, and its text from this `section` on. */
  getFileContents(id: string | number, query?: types.GetFileContentsQuery): Promise<types.Contents> {
    return this.call("GET", `/api/thoughts/${segment(id)}/contents`, { query });
  }

  /** Capture what is true instead. The new thought outdates this one, and is the reply. */
  correctThought(id: string | number, body: types.Correction): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/correction`, { body });
  }

  /** Say whether a recalled thought was of use: an echo, or a fizzle. */
  giveFeedback(id: string | number, body: types.Feedback): Promise<types.Standing> {
    return this.call("POST", `/api/thoughts/${segment(id)}/feedback`, { body });
  }

  /** Fetch the page of an address that a thought mentions, or try its link again. */
  fetchPage(id: string | number, body?: types.Fetch): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/fetch`, { body });
  }

  /** A thought's versions, the latest page first, and the thoughts that it replaced or was replaced by. */
  getHistory(id: string | number, query?: types.GetHistoryQuery): Promise<types.History> {
    return this.call("GET", `/api/thoughts/${segment(id)}/history`, { query });
  }

  /** Propose a cleaned-up text, and say whether it deviates. Nothing changes. */
  interpretThought(id: string | number): Promise<types.Proposal> {
    return this.call("POST", `/api/thoughts/${segment(id)}/interpret`);
  }

  /** Make a proposed text the next version. `raw_text` stays as it was sent. */
  confirmInterpretation(id: string | number, body: types.Confirmation): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/interpret/confirm`, { body });
  }

  /** Have a thought's file read again, after a limit was raised, say. */
  readFileAgain(id: string | number): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/read`);
  }

  /** Bring a thought back from the trash. */
  restoreThought(id: string | number): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/restore`);
  }

  /** A thought's one-liner, summary, parts, entities, events and links. */
  getUnderstanding(id: string | number): Promise<types.Understanding> {
    return this.call("GET", `/api/thoughts/${segment(id)}/understanding`);
  }

  /** Say that a thought is still true or outdated, or that a task is done or not. */
  settleThought(id: string | number, body: types.Verdict): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/verdict`, { body });
  }

  /** Your operations by the hour, a log of the latest, and the LLM's spend by the day. */
  getUsage(query?: types.GetUsageQuery): Promise<types.Usage> {
    return this.call("GET", `/api/usage`, { query });
  }
}
