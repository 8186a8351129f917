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

    def get_graph(self, **parameters: Unpack[types.GetGraphQuery]) -> types.Picture:
        """The most mentioned entities and their relations, for drawing."""
        return cast(types.Picture, self.call("GET", "/api/graph", query=parameters))

    def get_health(self) -> types.Health:
        """200 once the server can take a capture. It needs no key."""
        return cast(types.Health, self.call("GET", "/api/health"))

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

    def get_ontology(self) -> types.Kinds:
        """List the categories, entity types and relation types."""
        return cast(types.Kinds, self.call("GET", "/api/ontology"))

    def remove_kind(self, axis: str | int, name: str | int) -> None:
        """Remove a kind. What already has it keeps it."""
        self.call("DELETE", f"/api/ontology/{segment(axis)}/{segment(name)}")

    def define_kind(self, axis: str | int, name: str | int, body: types.Definition) -> types.Kind:
        """Add or redefine a `category`, an `entity_type` or a `relation_type`."""
        return cast(types.Kind, self.call("PUT", f"/api/ontology/{segment(axis)}/{segment(name)}", body=body))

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

    def list_sessions(self) -> types.CredentialPage:
        """The browsers that are signed in to your account."""
        return cast(types.CredentialPage, self.call("GET", "/api/sessions"))

    def revoke_session(self, id: str | int) -> None:
        """Sign a browser out, at once."""
        self.call("DELETE", f"/api/sessions/{segment(id)}")

    def list_spaces(self) -> types.SpaceSummaryPage:
        """Your spaces, and how many thoughts each holds."""
        return cast(types.SpaceSummaryPage, self.call("GET", "/api/spaces"))

    def get_status(self) -> types.StoreStatus:
        """Your counts, your backlog, and anything that is degraded."""
        return cast(types.StoreStatus, self.call("GET", "/api/status"))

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

    def give_feedback(self, id: str | int, body: types.Feedback) -> types.Standing:
        """Say whether a recalled thought was of use: an echo, or a fizzle."""
        return cast(types.Standing, self.call("POST", f"/api/thoughts/{segment(id)}/feedback", body=body))

    def get_history(self, id: str | int) -> types.History:
        """A thought's versions, and the thoughts that it replaced or was replaced by."""
        return cast(types.History, self.call("GET", f"/api/thoughts/{segment(id)}/history"))

    def interpret_thought(self, id: str | int) -> types.Proposal:
        """Propose a cleaned-up text, and say whether it deviates. Nothing changes."""
        return cast(types.Proposal, self.call("POST", f"/api/thoughts/{segment(id)}/interpret"))

    def confirm_interpretation(self, id: str | int, body: types.Confirmation) -> types.Thought:
        """Make a proposed text the next version. `raw_text` stays as it was sent."""
        return cast(
            types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/interpret/confirm", body=body)
        )

    def restore_thought(self, id: str | int) -> types.Thought:
        """Bring a thought back from the trash."""
        return cast(types.Thought, self.call("POST", f"/api/thoughts/{segment(id)}/restore"))

    def get_understanding(self, id: str | int) -> types.Understanding:
        """A thought's one-liner, summary, parts, entities, events and links."""
        return cast(types.Understanding, self.call("GET", f"/api/thoughts/{segment(id)}/understanding"))
