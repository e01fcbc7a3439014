// Generated from mailaudit/report/schema.py by `npm run types`.

export type AutoFile = "off" | "read" | "new";
export type Actor = "owner" | "mailaudit" | "automatic" | "server";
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
  | "folder_removed";
/**
 * What "it is fine there" is about.
 */
export type Keep = "message" | "sender" | "pair";
export type Verdict = "ok" | "misfiled" | "stray";
export type Role = "topic" | "inbox" | "workflow" | "time" | "system";

export interface Schemas {
  AccountStatus?: AccountStatus;
  Actor?: Actor;
  Announced?: Announced;
  Announcement?: Announcement;
  Answer?: Answer;
  ApplyFolderPlan?: ApplyFolderPlan;
  ApplySort?: ApplySort;
  AutoFile?: AutoFile;
  Band?: Band;
  Batch?: Batch;
  Change?: Change;
  Cover?: Cover;
  DropRules?: DropRules;
  EditFolderPlan?: EditFolderPlan;
  Example?: Example;
  Failure?: Failure;
  Finding?: Finding;
  Findings?: Findings;
  Folder?: Folder;
  FolderPlan?: FolderPlan;
  FolderProposal?: FolderProposal;
  FolderWithRole?: FolderWithRole;
  HTTPValidationError?: HTTPValidationError;
  Intent?: Intent;
  JointSuggestion?: JointSuggestion;
  JointSuggestions?: JointSuggestions;
  Keep?: Keep;
  MadePlan?: MadePlan;
  Mail?: Mail;
  MergeFolders?: MergeFolders;
  Mirrored?: Mirrored;
  Mishap?: Mishap;
  Move?: Move;
  MoveGroup?: MoveGroup;
  MoveSeveral?: MoveSeveral;
  Moved?: Moved;
  NamedRule?: NamedRule;
  Opened?: Opened;
  Organise?: Organise;
  Proposal?: Proposal;
  ProposedMail?: ProposedMail;
  Role?: Role;
  Rule?: Rule;
  Score?: Score;
  Session?: Session;
  Several?: Several;
  Sort?: Sort;
  SortBar?: SortBar;
  SortTarget?: SortTarget;
  Sorted?: Sorted;
  Split?: Split;
  Status?: Status;
  Suggestion?: Suggestion;
  Suggestions?: Suggestions;
  Twins?: Twins;
  Undo?: Undo;
  UndoBatch?: UndoBatch;
  Undone?: Undone;
  Unfiled?: Unfiled;
  ValidationError?: ValidationError;
  Verdict?: Verdict;
  Working?: Working;
}
export interface AccountStatus {
  account: string;
  ok: boolean;
  problems: string[];
  /**
   * On things that work, but could work better
   */
  advice: string[];
  daemon: boolean;
  folders: number;
  messages: number;
  findings: number;
  /**
   * How many of the findings are mishaps
   */
  mishaps: number;
  last_sync: string | null;
  last_audit: string | null;
  last_digest: string | null;
  next_audit: string | null;
  score: Score;
  auto_file: AutoFile;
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
   * Why the last audit could judge nothing, if so
   */
  obstacle: string;
}
/**
 * How the suggestions did on the latest mail, each asked before the message was learnt.
 */
export interface Score {
  answers: number;
  top1: number | null;
  /**
   * The confidence from which a suggestion is sure; null if none is
   */
  bar: number | null;
  sure_share: number | null;
  sure_right: number | null;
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
   * What is fine: the message, its sender in that folder, or the pair of folders
   */
  keep?: "message" | "sender" | "pair";
  /**
   * Take the answer back
   */
  forget?: boolean;
}
export interface ApplyFolderPlan {
  /**
   * Needed if there are several
   */
  account?: string | null;
  plan: string;
}
export interface ApplySort {
  /**
   * Needed if there are several
   */
  account?: string | null;
  plan: string;
  /**
   * The least confidence; by default the sure ones are moved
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
}
export interface Batch {
  account: string;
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
  examples: Mail[];
}
export interface Mail {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
}
export interface Cover {
  rule: Rule;
  /**
   * How many it applies to now
   */
  messages: number;
  /**
   * The open ones that it would settle
   */
  findings: Mail[];
}
export interface Rule {
  account: string;
  kind: Keep;
  folder: string;
  what: string;
  /**
   * Of the answer just given or dropped, if that changed anything
   */
  batch: number | null;
}
export interface DropRules {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @minItems 1
   * @maxItems 50000
   */
  rules: [NamedRule, ...NamedRule[]];
}
export interface NamedRule {
  kind: Keep;
  folder: string;
  what: string;
}
export interface EditFolderPlan {
  /**
   * Needed if there are several
   */
  account?: string | null;
  plan: string;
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
   * The ids of messages that are to stay
   */
  untick?: string[];
  /**
   * The ids of messages that are to move after all
   */
  tick?: string[];
}
export interface Example {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  folder: string;
  similarity: number;
}
export interface Failure {
  /**
   * What went wrong, and the remedy
   */
  detail: string;
}
export interface Finding {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  reason: string | null;
  examples: Example[];
  phrases: string[];
  account: string;
  folder: string;
  verdict: Verdict;
  suggested: string | null;
  misfile_score: number;
  stray_score: number;
  cause: ("drag" | "filter") | null;
  mishap: Mishap | null;
  confidence: number;
  /**
   * The same id for the messages of one thread, or of one mishap
   */
  finding: string;
}
/**
 * What the messages of a mishap share, or those that are offered for a new folder.
 */
export interface Mishap {
  size: number;
  /**
   * When a sync saw it happen; null if that was before mailaudit
   */
  date: string | null;
  headline: string;
  question: string;
}
export interface Findings {
  /**
   * The unanswered ones: mishaps, and then the last audit's, surest first
   */
  findings: Finding[];
  proposals: Proposal[];
  twins: Twins[];
}
export interface Proposal {
  account: string;
  kind: "new_folder";
  name: string;
  phrases: string[];
  messages: Mail[];
}
export interface Twins {
  account: string;
  kind: "twins";
  /**
   * @minItems 2
   * @maxItems 2
   */
  folders: [string, string];
  overlap: number;
}
export interface Folder {
  account: string;
  /**
   * Decoded, with / between levels, and without the server's prefix
   */
  folder: string;
  /**
   * The same with each level in modified UTF-7
   */
  encoded: string;
}
export interface FolderPlan {
  account: string;
  /**
   * Names it, until the next of its kind is made or it is applied
   */
  plan: string;
  made: string | null;
  split: boolean;
  edited: boolean;
  /**
   * Those whose mail was looked at
   */
  folders: string[];
  /**
   * How many were looked at
   */
  messages: number;
  proposals: FolderProposal[];
}
export interface FolderProposal {
  /**
   * Stays the same through edits
   */
  number: number;
  /**
   * A path, with / between levels
   */
  name: string;
  why: string;
  exists: boolean;
  /**
   * How many messages would move
   */
  count: number;
  /**
   * How many of those were unread when it was proposed
   */
  unread: number;
  unticked: number;
  examples: Mail[];
}
export interface FolderWithRole {
  account: string;
  /**
   * Decoded, with / between levels, and without the server's prefix
   */
  folder: string;
  /**
   * The same with each level in modified UTF-7
   */
  encoded: string;
  role: Role;
  why: string;
  messages: number;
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
export interface JointSuggestions {
  account: string;
  /**
   * In the order asked
   */
  each: Suggestions[];
  /**
   * One folder for them all, the best first
   */
  together: JointSuggestion[];
  /**
   * Whether even the best is only a guess
   */
  unsure: boolean;
}
export interface Suggestions {
  account: string;
  /**
   * The best first
   */
  suggestions: Suggestion[];
  /**
   * The chance that it belongs in none of the folders
   */
  leave: number;
}
export interface Suggestion {
  reason: string | null;
  examples: Example[];
  phrases: string[];
  folder: string;
  confidence: number;
  /**
   * By this account's own record, at most 1 in 50 of these is wrong
   */
  sure: boolean;
}
export interface MadePlan {
  account: string;
  folder: string;
  messages: number;
  no_idea: number;
  /**
   * How many of those that would move are unread
   */
  unread: number;
  /**
   * The one that would take most first
   */
  targets: SortTarget[];
  bars: SortBar[];
  /**
   * Why nothing could be suggested, if so
   */
  obstacle: string;
  /**
   * Names it, until the next is made or it is applied
   */
  plan: string;
}
export interface SortTarget {
  folder: string;
  sure: number;
  likely: number;
}
export interface SortBar {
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
export interface MergeFolders {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * The one to empty. It is not deleted
   */
  folder: string;
  into: string;
  dry_run?: boolean;
}
export interface Mirrored {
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
export interface Move {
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
   * By default each finding's suggested folder
   */
  to?: string | null;
  /**
   * Where they must still be. By default where you were last shown them
   */
  source?: string | null;
  create?: boolean;
  dry_run?: boolean;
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
export interface MoveSeveral {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * @minItems 1
   * @maxItems 50000
   */
  groups: [MoveGroup, ...MoveGroup[]];
  create?: boolean;
  /**
   * The user has not looked at each, so that they are no evidence yet
   */
  unseen?: boolean;
  /**
   * The user has chosen them from all their like, so no more are offered
   */
  settled?: boolean;
}
export interface Moved {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  account: string;
  source: string;
  target: string;
  batch: number | null;
  /**
   * Why it was not moved
   */
  problem: string | null;
  /**
   * It was sent, and whether it was moved is not known yet
   */
  unconfirmed: boolean;
  at?: string | null;
}
/**
 * A message as mailaudit has read it. It has no suggestions while the model is being built.
 */
export interface Opened {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  to: string[];
  references: string[];
  list_id: string;
  attachments: string[];
  text: string;
  problem: string | null;
  account: string;
  /**
   * The best first
   */
  suggestions: Suggestion[];
  /**
   * The chance that it belongs in none of the folders
   */
  leave: number;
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
export interface ProposedMail {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  /**
   * Where it is now
   */
  folder: string;
  /**
   * Whether it is to move
   */
  ticked: boolean;
  /**
   * When it was proposed
   */
  unread: boolean;
}
export interface Session {
  token: string;
}
export interface Several {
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
export interface Sort {
  /**
   * Needed if there are several
   */
  account?: string | null;
  /**
   * By default the inbox
   */
  folder?: string | null;
}
export interface Sorted {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  account: string;
  folder: string;
  suggested: string | null;
  confidence: number;
  /**
   * As for a suggestion: at most 1 in 50 of these is expected to be wrong
   */
  sure: boolean;
  band: Band;
  /**
   * Why it is not moved at any bar
   */
  stays: string | null;
  unread: boolean;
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
export interface UndoBatch {
  /**
   * Needed if there are several
   */
  account?: string | null;
  batch: number;
  dry_run?: boolean;
}
export interface Undone {
  moved: Moved[];
  /**
   * Answers that were taken back, or put back in force
   */
  rules: Rule[];
}
export interface Unfiled {
  from: string;
  /**
   * Stays the same when the message moves
   */
  id: string;
  /**
   * Without angle brackets; empty if it has none
   */
  message_id: string;
  date: string | null;
  subject: string;
  folder: string;
  suggestion: Suggestion;
  leave: number;
}
export interface Working {
  account: string;
  done: number;
  total: number;
}
