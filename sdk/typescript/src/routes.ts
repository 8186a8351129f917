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

  /** The most mentioned entities and their relations, for drawing. */
  getGraph(query?: types.GetGraphQuery): Promise<types.Picture> {
    return this.call("GET", `/api/graph`, { query });
  }

  /** 200 once the server can take a capture. It needs no key. */
  getHealth(): Promise<types.Health> {
    return this.call("GET", `/api/health`);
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

  /** List the categories, entity types and relation types. */
  getOntology(): Promise<types.Kinds> {
    return this.call("GET", `/api/ontology`);
  }

  /** Remove a kind. What already has it keeps it. */
  removeKind(axis: string | number, name: string | number): Promise<void> {
    return this.call("DELETE", `/api/ontology/${segment(axis)}/${segment(name)}`);
  }

  /** Add or redefine a `category`, an `entity_type` or a `relation_type`. */
  defineKind(axis: string | number, name: string | number, body: types.Definition): Promise<types.Kind> {
    return this.call("PUT", `/api/ontology/${segment(axis)}/${segment(name)}`, { body });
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

  /** The browsers that are signed in to your account. */
  listSessions(): Promise<types.CredentialPage> {
    return this.call("GET", `/api/sessions`);
  }

  /** Sign a browser out, at once. */
  revokeSession(id: string | number): Promise<void> {
    return this.call("DELETE", `/api/sessions/${segment(id)}`);
  }

  /** Your spaces, and how many thoughts each holds. */
  listSpaces(): Promise<types.SpaceSummaryPage> {
    return this.call("GET", `/api/spaces`);
  }

  /** Your counts, your backlog, and anything that is degraded. */
  getStatus(): Promise<types.StoreStatus> {
    return this.call("GET", `/api/status`);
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

  /** Say whether a recalled thought was of use: an echo, or a fizzle. */
  giveFeedback(id: string | number, body: types.Feedback): Promise<types.Standing> {
    return this.call("POST", `/api/thoughts/${segment(id)}/feedback`, { body });
  }

  /** A thought's versions, and the thoughts that it replaced or was replaced by. */
  getHistory(id: string | number): Promise<types.History> {
    return this.call("GET", `/api/thoughts/${segment(id)}/history`);
  }

  /** Propose a cleaned-up text, and say whether it deviates. Nothing changes. */
  interpretThought(id: string | number): Promise<types.Proposal> {
    return this.call("POST", `/api/thoughts/${segment(id)}/interpret`);
  }

  /** Make a proposed text the next version. `raw_text` stays as it was sent. */
  confirmInterpretation(id: string | number, body: types.Confirmation): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/interpret/confirm`, { body });
  }

  /** Bring a thought back from the trash. */
  restoreThought(id: string | number): Promise<types.Thought> {
    return this.call("POST", `/api/thoughts/${segment(id)}/restore`);
  }

  /** A thought's one-liner, summary, parts, entities, events and links. */
  getUnderstanding(id: string | number): Promise<types.Understanding> {
    return this.call("GET", `/api/thoughts/${segment(id)}/understanding`);
  }
}
