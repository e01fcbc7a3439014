// Generated from the bridge's OpenAPI description by `npm run types`.

export type AutoFile = "off" | "read" | "new";
export type Actor = "owner" | "mailaudit" | "automatic" | "server";
/**
 * What "it is fine there" is about.
 */
export type AnswerKind = "message" | "sender" | "pair";
export type Decision = "folder" | "leave" | "apart" | "skip";
export type Band = "sure" | "likely" | "no_idea";
/**
 * The kinds of event.
 */
export type Change =
  | "arrived"
  | "copied"
  | "moved"
  | "put_back"
  | "removed"
  | "kept"
  | "forgot"
  | "folder_made"
  | "folder_renamed"
  | "folder_removed"
  | "folder_closed"
  | "folder_opened"
  | "rule_made"
  | "rule_dropped";
/**
 * What a rule does.
 */
export type Effect = "file" | "leave" | "close" | "keep_sender" | "keep_pair";
export type Role = "topic" | "inbox" | "workflow" | "time" | "system";
export type Verdict = "ok" | "misfiled" | "stray";
export type PlanKind = "sort" | "organise" | "split" | "merge" | "move" | "gather";
export type PlanState = "waiting" | "cut_off" | "applied";

export interface Schemas {
  AboutMail?: AboutMail;
  AccountSettings?: AccountSettings;
  AccountStatus?: AccountStatus;
  Actor?: Actor;
  AddRule?: AddRule;
  Announced?: Announced;
  Announcement?: Announcement;
  Answer?: Answer;
  AnswerKind?: AnswerKind;
  AnswerQuestion?: AnswerQuestion;
  AnswerSetup?: AnswerSetup;
  ApplyPlan?: ApplyPlan;
  Ask?: Ask;
  AutoFile?: AutoFile;
  Band?: Band;
  BarCount?: BarCount;
  BeginSetup?: BeginSetup;
  BestFolder?: BestFolder;
  Body?: Body;
  Change?: Change;
  ChangeAccount?: ChangeAccount;
  ChangeSettings?: ChangeSettings;
  ChangedRule?: ChangedRule;
  Client?: Client;
  Confirm?: Confirm;
  Cover?: Cover;
  CurrentSettings?: CurrentSettings;
  Decision?: Decision;
  Disconnect?: Disconnect;
  DropAnswers?: DropAnswers;
  EditPlan?: EditPlan;
  Effect?: Effect;
  Entry?: Entry;
  Envelope?: Envelope;
  Estimate?: Estimate;
  Example?: Example;
  Failure?: Failure;
  Find?: Find;
  FolderChoice?: FolderChoice;
  FollowedFolder?: FollowedFolder;
  FoundMail?: FoundMail;
  FoundMessage?: FoundMessage;
  GatherFound?: GatherFound;
  GiveAnswer?: GiveAnswer;
  Group?: Group;
  HTTPValidationError?: HTTPValidationError;
  HeapCount?: HeapCount;
  HistoryRow?: HistoryRow;
  Home?: Home;
  Inquiry?: Inquiry;
  Intent?: Intent;
  JointSuggestion?: JointSuggestion;
  JointSuggestions?: JointSuggestions;
  Merge?: Merge;
  MessageEvent?: MessageEvent;
  Mishap?: Mishap;
  Move?: Move;
  MoveGroup?: MoveGroup;
  Moved?: Moved;
  NamedAnswer?: NamedAnswer;
  NamedFolder?: NamedFolder;
  NamedRule?: NamedRule;
  OpenFinding?: OpenFinding;
  OpenFindings?: OpenFindings;
  OpenedMessage?: OpenedMessage;
  Organise?: Organise;
  OriginCount?: OriginCount;
  Passage?: Passage;
  Plan?: Plan;
  PlanKind?: PlanKind;
  PlanState?: PlanState;
  Proposal?: Proposal;
  Question?: Question;
  QuestionAnswer?: QuestionAnswer;
  QuestionsAhead?: QuestionsAhead;
  Ranking?: Ranking;
  Reading?: Reading;
  RemoveAccount?: RemoveAccount;
  Role?: Role;
  Rule?: Rule;
  RunningScore?: RunningScore;
  SenderCount?: SenderCount;
  Session?: Session;
  SetupQuestion?: SetupQuestion;
  SetupStep?: SetupStep;
  Sort?: Sort;
  Split?: Split;
  Status?: Status;
  SuggestMirrored?: SuggestMirrored;
  SuggestSeveral?: SuggestSeveral;
  Suggestion?: Suggestion;
  TargetCount?: TargetCount;
  Twins?: Twins;
  Undo?: Undo;
  ValidationError?: ValidationError;
  Verdict?: Verdict;
  Working?: Working;
  Worklist?: Worklist;
}
export interface AboutMail {
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
export interface AccountSettings {
  account: string;
  /**
   * Its user and server, or its path
   */
  where: string;
  on_disk: boolean;
  movable: boolean;
  auto_file: AutoFile;
  /**
   * As of the last sync
   */
  folders: FolderChoice[];
  /**
   * The entries of `exclude` that match none of them
   */
  unmatched: string[];
}
export interface FolderChoice {
  folder: string;
  /**
   * By its own name. The folders below it are then left out too
   */
  excluded: boolean;
  /**
   * An entry of `exclude` with * or ?, which covers it
   */
  pattern: string | null;
}
export interface AccountStatus {
  account: string;
  daemon: boolean;
  folders: number;
  messages: number;
  findings: number;
  last_sync: string | null;
  last_audit: string | null;
  last_digest: string | null;
  next_audit: string | null;
  problems: string[];
  /**
   * On things that work, but could work better
   */
  advice: string[];
  /**
   * Why the last audit could judge nothing, if so
   */
  obstacle: string;
  score: RunningScore;
  auto_file: "off" | "read" | "new";
  /**
   * How many messages it has filed by itself in the last 24 hours
   */
  auto_filed: number;
  /**
   * There is mail, and next to none of it in topics: see organise
   */
  needs_folders: boolean;
  user: string;
  on_disk: boolean;
  /**
   * Whether the bridge can move its mail
   */
  movable: boolean;
  /**
   * Whether the account is learnt. Early suggestions may come before
   */
  ready: boolean;
  /**
   * How far a first or large sync has got
   */
  reading: Reading | null;
  /**
   * If signing in again might mend its problem: its name for `setup`
   */
  sign_in_as: string | null;
  /**
   * Its path. A move may name it, though it is not followed
   */
  trash: string | null;
  /**
   * Every folder's path, also of those that are not followed
   */
  listed: string[];
  ok: boolean;
  /**
   * How many of the findings are mishaps
   */
  mishaps: number;
}
/**
 * How the suggestions did on the latest mail, each asked before the message was learnt. Null: nothing to count.
 */
export interface RunningScore {
  answers: number;
  top1: number | null;
  /**
   * The confidence from which a suggestion is sure; null if none is
   */
  bar: number | null;
  sure_share: number | null;
  sure_right: number | null;
}
export interface Reading {
  folder: string;
  done: number;
  total: number;
  seconds_left: number | null;
}
export interface AddRule {
  /**
   * Needed if there are several
   */
  account?: string | null;
  into?: string | null;
  /**
   * In place of `into`: the mail is left alone
   */
  leave?: boolean;
  /**
   * An address, or @ and a domain
   */
  from?: string | null;
  to?: string | null;
  list?: string | null;
  /**
   * Words, each of which it holds
   */
  subject?: string | null;
  create?: boolean;
  /**
   * Also if it matches nearly all mail
   */
  anyway?: boolean;
}
export interface Announced {
  batch: number;
}
export interface Announcement {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @minItems 1
   * @maxItems 50000
   */
  moves: [Intent, ...Intent[]];
}
export interface Intent {
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  to: string;
}
export interface Answer {
  kind: AnswerKind;
  folder: string;
  /**
   * A message's id, a sender, or the other folder
   */
  what: string;
  /**
   * Of the answer just given or dropped, if that changed anything
   */
  batch: number | null;
  account: string;
}
export interface AnswerQuestion {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * By default the inbox
   */
  folder?: string | null;
  /**
   * Of the message that was asked about
   */
  id: string;
  /**
   * Null takes the answer back
   */
  answer: Decision | null;
  /**
   * With `folder`: one that exists, or one for the plan to make
   */
  into?: string | null;
}
export interface AnswerSetup {
  /**
   * Its id
   */
  question: string;
  answer: string | number | string[];
}
export interface ApplyPlan {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * As the plan gave it, or as a number
   */
  plan: number | string;
  /**
   * The least confidence; by default the ticked ones move
   */
  bar?: number | null;
  /**
   * Only into these folders
   */
  targets?: string[] | null;
  /**
   * The ids of messages that are to stay
   */
  skip?: string[];
  /**
   * Move these in place of the ticked ones; the rest of it waits
   */
  ids?: string[] | null;
  /**
   * As the plan had it when it was shown. If it differs, nothing moves
   */
  revision?: number | null;
}
export interface Ask {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * By default the inbox
   */
  folder?: string | null;
}
export interface BarCount {
  /**
   * The least confidence; null for the sure ones
   */
  bar: number | null;
  messages: number;
  unread: number;
  /**
   * The share of them that is expected to be wrong
   */
  wrong: number | null;
}
export interface BeginSetup {
  /**
   * One to sign in to again
   */
  account?: string | null;
  on_disk?: boolean;
}
export interface BestFolder {
  /**
   * Where it is now
   */
  folder: string;
  suggestion: Suggestion;
  leave: number;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
export interface Suggestion {
  folder: string;
  confidence: number;
  /**
   * By this account's own record, at most 1 in 50 of these is wrong
   */
  sure: boolean;
  reason: string | null;
  examples: Example[];
  phrases: string[];
  /**
   * The sentences of the reason, and further ones
   */
  facts: string[];
}
export interface Example {
  folder: string;
  similarity: number;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
export interface Body {
  /**
   * Needed if there are several
   */
  account?: string | null;
}
export interface ChangeAccount {
  account: string;
  auto_file?: AutoFile | null;
  /**
   * Folders to leave out. What is stored of them is erased
   */
  exclude?: string[];
  /**
   * Folders, or entries of `exclude`, to leave out no longer
   */
  include?: string[];
}
export interface ChangeSettings {
  deliver?: ("imap" | "smtp" | "none") | null;
  at?: string | null;
  autostart?: boolean | null;
}
/**
 * One that has just been made or dropped.
 */
export interface ChangedRule {
  /**
   * Null if it is only proposed
   */
  rule: number | null;
  by: "you" | "mailaudit";
  does: Effect;
  /**
   * The rule as a sentence
   */
  text: string;
  folder: string | null;
  /**
   * What `what` is
   */
  kind: "sender" | "list" | "recipient" | "subject" | "folder" | "answer";
  /**
   * Its first condition, a closed folder, or the other of a pair
   */
  what: string;
  /**
   * An address, or @ and a domain
   */
  from: string | null;
  /**
   * In To or Cc
   */
  to: string | null;
  /**
   * As in List-Id
   */
  list: string | null;
  subject: string | null;
  /**
   * Of the rules that match a message, the lowest holds
   */
  order: number | null;
  /**
   * How many messages it has been about in the last 30 days
   */
  lately: number | null;
  /**
   * What it has done lately, or why it is proposed
   */
  record: string;
  /**
   * Why it does nothing at present
   */
  problem: string | null;
  /**
   * The folder's name in a Sieve script
   */
  mailbox: string | null;
  name: string;
  year: number | null;
  filed: number | null;
  messages: number | null;
  first: string | null;
  last: string | null;
  /**
   * For `undo`. Null if nothing had to change
   */
  batch: number | null;
  /**
   * How much stored mail it matches
   */
  matches: number;
  /**
   * How much of that a plan would move into its folder
   */
  to_gather: number;
  account: string;
}
export interface Client {
  id: number;
  name: string;
  created: string;
}
export interface Confirm {
  /**
   * One of `connecting` in the status
   */
  code: string;
  allow: boolean;
}
/**
 * What an answer would apply to.
 */
export interface Cover {
  rule: Answer1;
  /**
   * How many it applies to now
   */
  messages: number;
  /**
   * The open ones that it would settle
   */
  findings: AboutMail[];
}
/**
 * The answer
 */
export interface Answer1 {
  kind: AnswerKind;
  folder: string;
  /**
   * A message's id, a sender, or the other folder
   */
  what: string;
  /**
   * Of the answer just given or dropped, if that changed anything
   */
  batch: number | null;
  account: string;
}
/**
 * Those in force.
 */
export interface CurrentSettings {
  /**
   * Null if the daemon goes by none, so that nothing can be changed
   */
  file: string | null;
  accounts: AccountSettings[];
  deliver: "imap" | "smtp" | "none";
  /**
   * Where delivery by SMTP goes; empty unless the file has set that up
   */
  smtp_to: string;
  /**
   * The time of the daily audit and digest
   */
  at: string;
  /**
   * Whether the daemon starts at sign-in
   */
  autostart: boolean;
  /**
   * What is paired
   */
  clients: Client[];
}
export interface Disconnect {
  client: number;
}
export interface DropAnswers {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @minItems 1
   * @maxItems 50000
   */
  rules: [NamedAnswer, ...NamedAnswer[]];
}
export interface NamedAnswer {
  kind: AnswerKind;
  folder: string;
  what: string;
}
export interface EditPlan {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * As the plan gave it, or as a number
   */
  plan: number | string;
  /**
   * By a proposal's number: a new path, or a folder that exists
   */
  rename?: {
    [k: string]: string;
  };
  /**
   * Each group becomes one, named as its first
   *
   * @maxItems 1000
   */
  merge?: number[][];
  /**
   * @maxItems 1000
   */
  drop?: number[];
  /**
   * Proposals that were dropped
   *
   * @maxItems 1000
   */
  restore?: number[];
  /**
   * The ids of messages that are to stay
   */
  untick?: string[];
  /**
   * The ids of messages that are to move after all
   */
  tick?: string[];
  /**
   * The ids of messages that a spot check found right
   *
   * @maxItems 100
   */
  right?: string[];
  /**
   * Of those that it found wrong. They are unticked
   *
   * @maxItems 100
   */
  wrong?: string[];
  /**
   * For a plan to sort: ticks what reaches it, but for ticks that were set by hand
   */
  bar?: number | "sure" | null;
}
/**
 * One message of a plan. A new field with a default is stored and sent without more ado.
 */
export interface Entry {
  /**
   * Whether it is to move
   */
  ticked: boolean;
  confidence: number;
  /**
   * As for a suggestion: at most 1 in 50 of these is expected to be wrong
   */
  sure: boolean;
  /**
   * Why it is not moved at any bar
   */
  stays: string | null;
  /**
   * When the plan was made
   */
  unread: boolean;
  /**
   * What a spot check said of it, if it saw it
   */
  is_right: boolean | null;
  plan: number;
  /**
   * The number of its group
   */
  proposal: number;
  /**
   * Where it is
   */
  folder: string;
  /**
   * Where it would go
   */
  suggested: string | null;
  account: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
  band: "sure" | "likely" | "no_idea";
}
/**
 * A message without its text.
 */
export interface Envelope {
  fingerprint: string;
  message_id?: string;
  subject?: string;
  sender?: string;
  sender_name?: string;
  recipients?: string[];
  sent?: number | null;
  references?: string[];
  list_id?: string;
  attachments?: string[];
  text_hash?: number;
  writer?: string;
  utc_offset?: number | null;
  delivered_to?: string[];
  reply_to?: string;
}
export interface Estimate {
  /**
   * Nine times in ten, the true number is from this to `most`
   */
  least: number;
  likely: number;
  most: number;
  /**
   * How many messages the spot check has seen
   */
  checked: number;
  /**
   * How many of those were wrong. They no longer move, and are not counted
   */
  found: number;
}
export interface Failure {
  /**
   * What went wrong, and the remedy
   */
  detail: string;
}
export interface Find {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * A message has them all. They are text, and no query
   */
  words?: string;
  /**
   * An address, @ and a domain, or a name
   */
  from?: string;
  folder?: string;
  /**
   * From that day on, as people type it
   */
  after?: string;
  before?: string;
  /**
   * A message's id
   */
  like?: string;
  limit?: number;
}
export interface FollowedFolder {
  account: string;
  /**
   * Decoded, with / between levels, and without the server's prefix
   */
  folder: string;
  messages: number;
  role: Role;
  why: string;
  closed: boolean;
  /**
   * By command: its newest mail, if it might be closed
   */
  quiet_since: string | null;
  /**
   * The same with each level in modified UTF-7
   */
  encoded: string;
}
export interface FoundMail {
  /**
   * The newest first, or the most alike
   */
  messages: FoundMessage[];
  /**
   * Whether the limit has left some out
   */
  more: boolean;
}
export interface FoundMessage {
  /**
   * Where it is, which may be the trash. Null if it was deleted
   */
  folder: string | null;
  /**
   * All that hold it
   */
  folders: string[];
  /**
   * Whether it is at most in the trash or junk
   */
  deleted: boolean;
  /**
   * Null if it was there at the first sync
   */
  arrived: Passage | null;
  /**
   * Its moves, copies and deletions, the oldest first
   */
  moves: Passage[];
  account: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
/**
 * One step of a message's way.
 */
export interface Passage {
  kind: Change;
  /**
   * Null if it came from no folder
   */
  source: string | null;
  /**
   * Null if it was deleted, and not seen in the trash or junk
   */
  target: string | null;
  /**
   * When it was done, or when a sync saw it
   */
  at: string;
  actor: Actor;
  batch: number;
  /**
   * The rule that filed it
   */
  rule: number | null;
  undone: boolean;
}
export interface GatherFound {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * A message has them all. They are text, and no query
   */
  words?: string;
  /**
   * An address, @ and a domain, or a name
   */
  from?: string;
  folder?: string;
  /**
   * From that day on, as people type it
   */
  after?: string;
  before?: string;
  /**
   * A message's id
   */
  like?: string;
  into: string;
  create?: boolean;
}
export interface GiveAnswer {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @minItems 1
   * @maxItems 50000
   */
  ids: [string, ...string[]];
  /**
   * What "it is fine there" is about.
   */
  keep?: "message" | "sender" | "pair";
  /**
   * Take the answer back
   */
  forget?: boolean;
}
/**
 * The messages that are to go to one folder.
 */
export interface Group {
  /**
   * Stays the same through edits
   */
  number: number;
  /**
   * A path, with / between levels; empty for mail that has nowhere to go
   */
  name: string;
  why: string;
  exists: boolean;
  /**
   * How many messages would move
   */
  count: number;
  /**
   * How many of those were unread when the plan was made
   */
  unread: number;
  unticked: number;
  /**
   * Of different subjects, from all through the group
   */
  examples: AboutMail[];
}
export interface HTTPValidationError {
  detail?: ValidationError[];
}
export interface ValidationError {
  loc: (string | number)[];
  msg: string;
  type: string;
  input?: unknown;
  ctx?: {};
}
export interface HeapCount {
  folder: string;
  is_inbox: boolean;
  messages: number;
  /**
   * How many a new plan to sort it would tick
   */
  ready: number;
}
export interface HistoryRow {
  /**
   * What `undo` knows it by
   */
  batch: number;
  at: string;
  actor: Actor;
  kind: Change;
  count: number;
  /**
   * How many of its events can still be undone
   */
  undoable: number;
  /**
   * How many of its moves have no known outcome yet
   */
  unconfirmed: number;
  sources: string[];
  targets: string[];
  examples: AboutMail[];
  /**
   * Those that it made or dropped, or that filed its mail
   */
  rules: number[];
  /**
   * Of answers: the senders, or the other folders of the pairs
   */
  about: string[];
  account: string;
}
export interface Home {
  account: string;
  /**
   * Null before the first sync is through, and until it is counted
   */
  worklist: Worklist | null;
  /**
   * The worklist is missing or behind. Ask again for the next
   */
  counting: boolean;
  /**
   * Why it could not be counted
   */
  problem: string;
  /**
   * While there is no worklist: unfiled mail with a likely folder
   */
  newest: BestFolder[];
  /**
   * How many messages it has filed by itself in 24 hours, with those by rules
   */
  filed: number;
}
export interface Worklist {
  heaps: HeapCount[];
  /**
   * About the heap with the most mail that is not ready
   */
  questions: QuestionsAhead | null;
}
export interface QuestionsAhead {
  folder: string;
  unsettled: number;
  /**
   * How many of those ten answers would be likely to settle
   */
  more: number;
  first: AboutMail;
}
/**
 * Where the questions about one folder stand.
 */
export interface Inquiry {
  folder: string;
  messages: number;
  /**
   * How many have a likely folder, or are to stay
   */
  settled: number;
  /**
   * How many more the next ten answers would be likely to settle
   */
  more: number;
  /**
   * Null if nothing is left to ask
   */
  question: Question | null;
  /**
   * The latest first
   */
  answers: QuestionAnswer[];
  /**
   * The confidence from which a message counts as settled
   */
  bar: number;
  account: string;
}
/**
 * A message that stands for a group.
 */
export interface Question {
  /**
   * Where it is
   */
  folder: string;
  /**
   * About how many messages its answer would settle, with itself
   */
  stands_for: number;
  /**
   * The start of its text
   */
  text: string;
  /**
   * The commonest in the group
   */
  senders: SenderCount[];
  /**
   * The date of the group's oldest message
   */
  first: string | null;
  last: string | null;
  /**
   * A few other members, down to the least sure
   */
  others: AboutMail[];
  /**
   * Likely folders; an earlier answer may have named a new one
   */
  suggestions: string[];
  /**
   * A name for a new folder
   */
  new_folder: string | null;
  account: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
  list_id: string;
}
export interface SenderCount {
  name: string;
  messages: number;
}
export interface QuestionAnswer {
  answer: Decision;
  into: string | null;
  /**
   * Whether it was answered by moving the message; moving it back undoes that
   */
  moved: boolean;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
export interface JointSuggestion {
  folder: string;
  /**
   * The mean over the messages
   */
  confidence: number;
  /**
   * For how many of them it is the first suggestion
   */
  best_for: number;
}
/**
 * For several messages that are to go to one folder.
 */
export interface JointSuggestions {
  /**
   * In the order asked
   */
  each: Ranking[];
  account: string;
  /**
   * One folder for them all, the best first
   */
  together: JointSuggestion[];
  /**
   * Whether even the best is only a guess
   */
  unsure: boolean;
}
/**
 * Where one message belongs.
 */
export interface Ranking {
  /**
   * The best first
   */
  suggestions: Suggestion[];
  /**
   * The chance that it belongs in none of the folders
   */
  leave: number;
  account: string;
}
export interface Merge {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * The one to empty. It is not deleted
   */
  folder: string;
  into: string;
  /**
   * Only make the plan. Its number is in each row
   */
  dry_run?: boolean;
}
/**
 * What a batch did to one message.
 */
export interface MessageEvent {
  batch: number;
  at: string;
  actor: Actor;
  kind: Change;
  /**
   * Null if it came from no folder
   */
  source: string | null;
  /**
   * Null if it was deleted, and not seen in the trash or junk
   */
  target: string | null;
  undone: boolean;
  /**
   * The rule that filed it
   */
  rule: number | null;
  account: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
/**
 * What the open messages of one such finding share.
 */
export interface Mishap {
  size: number;
  /**
   * When a sync saw it happen; null if that was before mailaudit
   */
  date: string | null;
  /**
   * From when the provider may empty them from the trash, if known
   */
  expires: string | null;
  headline: string;
  question: string;
}
export interface Move {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @maxItems 50000
   */
  ids?: string[];
  /**
   * For ids. By default each finding's suggested folder
   */
  to?: string | null;
  /**
   * For ids: where they must still be. By default where they are
   */
  source?: string | null;
  /**
   * In place of ids: each to its own folder
   *
   * @maxItems 50000
   */
  groups?: MoveGroup[];
  create?: boolean;
  dry_run?: boolean;
  /**
   * The user has not looked at each, so that they are no evidence yet
   */
  unseen?: boolean;
  /**
   * The user has chosen them from all their like, so no more are offered
   */
  settled?: boolean;
}
export interface MoveGroup {
  /**
   * Where they must still be. By default where they were last seen
   */
  source?: string | null;
  to: string;
  /**
   * @minItems 1
   */
  ids: [string, ...string[]];
}
export interface Moved {
  source: string;
  target: string;
  /**
   * Null for a dry run, or if it was not moved
   */
  batch: number | null;
  /**
   * Why it was not moved
   */
  problem: string | null;
  /**
   * It was sent, and whether it was moved is not known yet
   */
  unconfirmed: boolean;
  /**
   * When it was moved, where that is read from the history
   */
  at: string | null;
  /**
   * The number of its stored plan
   */
  plan: number | null;
  account: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
}
export interface NamedFolder {
  /**
   * Needed if there are several
   */
  account?: string | null;
  folder: string;
}
export interface NamedRule {
  /**
   * Needed if there are several
   */
  account?: string | null;
  rule: number;
}
/**
 * One that has been reported, and not answered.
 */
export interface OpenFinding {
  folder: string;
  verdict: Verdict;
  suggested: string | null;
  misfile_score: number;
  stray_score: number;
  confidence: number;
  /**
   * The same id for the messages of one thread or mishap
   */
  finding: string;
  mishap: Mishap | null;
  account: string;
  reason: string | null;
  examples: Example[];
  phrases: string[];
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
  cause: ("drag" | "filter" | "trash") | null;
}
export interface OpenFindings {
  /**
   * Mishaps, and then the last audit's, surest first
   */
  findings: OpenFinding[];
  proposals: Proposal[];
  twins: Twins[];
}
/**
 * A new folder for strays that resemble each other.
 */
export interface Proposal {
  name: string;
  phrases: string[];
  /**
   * The strays
   */
  messages: AboutMail[];
  kind: "new_folder";
  account: string;
}
/**
 * Two folders whose mail cannot be told apart.
 */
export interface Twins {
  /**
   * @minItems 2
   * @maxItems 2
   */
  folders: [string, string];
  /**
   * 0 for distinct folders, 1 if a coin would do as well
   */
  overlap: number;
  kind: "twins";
  account: string;
}
/**
 * A message as mailaudit has read it. It has no suggestions while the model is being built.
 */
export interface OpenedMessage {
  text: string;
  /**
   * Why it was read only in part
   */
  problem: string | null;
  /**
   * The best first
   */
  suggestions: Suggestion[];
  /**
   * The chance that it belongs in none of the folders
   */
  leave: number;
  account: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  from: string;
  subject: string;
  to: string[];
  references: string[];
  list_id: string;
  attachments: string[];
}
export interface Organise {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * By default the archives and the inbox
   */
  folder?: string | null;
}
export interface OriginCount {
  folder: string;
  /**
   * Why these are not moved
   */
  stays: string | null;
  messages: number;
}
export interface Plan {
  kind: PlanKind;
  made: string;
  /**
   * How many were looked at
   */
  messages: number;
  /**
   * Why nothing could be suggested, if so
   */
  obstacle: string;
  /**
   * The confidence from which sorted mail is ticked; null for sure
   */
  bar: number | null;
  edited: boolean;
  /**
   * Rises whenever it is edited or applied
   */
  revision: number;
  state: "waiting" | "cut_off" | "applied";
  /**
   * Of the last time that it was applied
   */
  batch: number | null;
  /**
   * Its number, as text
   */
  plan: string;
  /**
   * Those whose mail was looked at
   */
  folders: string[];
  account: string;
  /**
   * Its groups, without those that were dropped
   */
  proposals: Group[];
  /**
   * The first of `folders`
   */
  folder: string;
  split: boolean;
  /**
   * How many of those that would move are unread
   */
  unread: number;
  /**
   * How many messages of a plan to sort have no likely folder
   */
  no_idea: number;
  /**
   * Of a plan to sort: the folder that would take most first
   */
  targets: TargetCount[];
  /**
   * Of a plan to gather: where its mail lies, what would move first
   */
  origins: OriginCount[];
  /**
   * Of a plan to sort: what each bar would move
   */
  bars: BarCount[];
  /**
   * Of a plan to sort: how many of the messages that would move are wrong
   */
  wrong: Estimate | null;
  /**
   * Of a plan to sort: the next few to check, drawn at random from those that would move
   */
  spot_check: Entry[];
}
export interface TargetCount {
  folder: string;
  sure: number;
  likely: number;
}
export interface RemoveAccount {
  account: string;
}
export interface Rule {
  /**
   * Null if it is only proposed
   */
  rule: number | null;
  by: "you" | "mailaudit";
  does: Effect;
  /**
   * The rule as a sentence
   */
  text: string;
  folder: string | null;
  /**
   * What `what` is
   */
  kind: "sender" | "list" | "recipient" | "subject" | "folder" | "answer";
  /**
   * Its first condition, a closed folder, or the other of a pair
   */
  what: string;
  /**
   * An address, or @ and a domain
   */
  from: string | null;
  /**
   * In To or Cc
   */
  to: string | null;
  /**
   * As in List-Id
   */
  list: string | null;
  subject: string | null;
  /**
   * Of the rules that match a message, the lowest holds
   */
  order: number | null;
  /**
   * How many messages it has been about in the last 30 days
   */
  lately: number | null;
  /**
   * What it has done lately, or why it is proposed
   */
  record: string;
  /**
   * Why it does nothing at present
   */
  problem: string | null;
  /**
   * The folder's name in a Sieve script
   */
  mailbox: string | null;
  name: string;
  year: number | null;
  filed: number | null;
  messages: number | null;
  first: string | null;
  last: string | null;
  account: string;
}
export interface Session {
  token: string;
}
export interface SetupQuestion {
  /**
   * The answer is a text, a text, the index of a choice, or the folders to leave out
   */
  kind: "text" | "secret" | "choice" | "folders";
  text: string;
  default: string | number | null;
  choices: string[];
  folders: FolderChoice[];
  id: string;
}
export interface SetupStep {
  stage: "none" | "working" | "asking" | "failed" | "done";
  /**
   * How many have been given
   */
  answers: number;
  /**
   * Since the last answer
   */
  news: string[];
  problem: string;
  question: SetupQuestion | null;
  /**
   * A page on which the owner is to give consent
   */
  link: string;
  /**
   * Its name, once it is done
   */
  account: string;
}
export interface Sort {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * By default the inbox
   */
  folder?: string | null;
  /**
   * Tick what has this confidence; by default the sure ones
   */
  bar?: number | null;
}
export interface Split {
  /**
   * Needed if there are several
   */
  account?: string | null;
  folder: string;
}
export interface Status {
  version: string;
  accounts: AccountStatus[];
  /**
   * Why the configuration file is not in force; empty if it is
   */
  settings_problem: string;
  /**
   * The codes of the clients that ask for a token
   */
  connecting: string[];
  demo: boolean;
}
export interface SuggestMirrored {
  /**
   * Needed if there are several
   */
  account?: string | null;
  folder: string;
  /**
   * Without angle brackets
   *
   * @maxItems 100
   */
  message_ids?: string[];
  /**
   * @maxItems 100
   */
  ids?: string[];
}
export interface SuggestSeveral {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * Raw, each in base64
   *
   * @minItems 1
   * @maxItems 100
   */
  messages: [string, ...string[]];
  /**
   * How many suggestions for each
   */
  count?: number;
}
export interface Undo {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @maxItems 50000
   */
  ids?: string[];
  /**
   * Without ids or a batch, the last batch
   */
  batch?: number | null;
  dry_run?: boolean;
}
export interface Working {
  account: string;
  done: number;
  total: number;
}
