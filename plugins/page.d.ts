// The review page's state, and what its views are made of.
type Drawn = import("preact").ComponentChildren;
/** The steps of the Sort tab. */
type StepName = "questions" | "sort" | "check" | "organise";
type ViewName = "home" | "setup" | "settings" | "findings" | StepName | "find" | "history" | "rules";

type PlanView = "sort" | "organise";
type Group = Plan["proposals"][number];

/** One message in one folder. `to` is where the page proposes to move it. `ticked` is undefined if no plan can move it. */
interface Item extends Placed, Partial<Pick<Entry, "confidence" | "sure" | "stays" | "unread" | "ticked" | "proposal" | "band">> { key: string; to?: string; evidence?: Finding; found?: Found }
interface Addressed extends Item { to: string }

interface Row {
  key: string;
  title: string;
  aside?: string;
  line?: string;
  target?: string;
  badge?: string;
  alarming?: boolean;
  /** What a tick or a key on this row applies to. */
  items: Item[];
  children?: () => Row[];
  /** The reading pane shows this message, or else `pane`. */
  message?: Item;
  pane?: () => Drawn;
  batch?: Batch;
  rule?: Rule;
  twins?: string[];
  group?: Group;
  /** The name that the audit proposes for these strays. */
  strays?: string;
}
/** A row as the list shows it: number `at` among `of` siblings. */
interface Line { row: Row; parent?: Row; at: number; of: number }

/** Without `run` it is not possible now. Its button is among the actions, unless it says where else. */
interface Command {
  id: string;
  key?: string;
  label: string;
  run?: () => unknown;
  primary?: boolean;
  inPane?: boolean;
  inTools?: boolean;
  inSteps?: boolean;
  inResult?: boolean;
  isCurrent?: boolean;
  isLesser?: boolean;
  /** It is about more than one finding or message. */
  isBulk?: boolean;
  suggestion?: Opened["suggestions"][number];
  /** What a suggestion would move. */
  heading?: string;
}

interface View {
  title: string;
  rows(): Row[];
  commands(): Command[];
  empty(): string;
  count?(): number | undefined;
  tools?(): Drawn;
  banner?(): Drawn;
  card?(commands: Command[]): Card;
  /** One column, in place of the list and the reading pane. */
  sheet?(): Drawn;
  note?(): string | undefined;
  making?(): Working | undefined;
  enter?(): unknown;
}

interface Card { head?: Drawn; main: Drawn; side?: Drawn }

interface Working { text: string; done?: number; total?: number }
interface NamedBatch { account: string; batch: number }
/** Without `plan`, it is of the messages that are selected in the mail client. */
interface Edit { view: PlanView; account: string; plan?: string; changes: Omit<import("./bridge").EditPlan, "account" | "plan">; text?: string }
/** An action of the page. `edit` is its opposite; `hasResisted`: an undo of it has failed. */
interface Undoable { batches: NamedBatch[]; filed: Addressed[]; edit?: Edit; isUnderWay?: boolean; hasResisted?: boolean }
interface ShownPlan extends Plan { items: Item[] }
interface PlanTab {
  /** As it is stored, with the edits that are on their way. */
  plan?: ShownPlan;
  making?: Working;
  error?: Error;
  /** Until it is known whether a plan waits. */
  isOpening: boolean;
  /** Rises with whatever outdates an answer that has not come yet. */
  revision: number;
  unsent: number;
  newBar?: { bar: number | null; stored: Promise<unknown> };
  /** The latest verdict of the spot check. */
  judged?: { entry: Entry; isRight: boolean };
}
/** About the heap. `revision` rises with each answer, which outdates what was being loaded. */
interface Asking { questions?: Questions; error?: Error; revision: number; loading?: Promise<void>; sending?: Promise<void> }
/** The messages that are selected in the mail client. `answered`: the keys of those that were moved or kept since. */
interface Selected { items: Item[]; answered: Set<string>; obstacle: string; making?: Working; error?: Error }
/** `follow`: whether the next drawing scrolls to the cursor. */
interface ListState { cursor: string; index: number; drawnAt: number; scroll: number; follow?: boolean; ticks: Set<string>; open: Set<string> }

interface Picker {
  kind: "picker";
  title: string;
  account: string;
  without: string;
  typed: string;
  at: number;
  creates: boolean;
  /** Folders that are yet to be made. */
  also?: string[];
  /** The name that is typed comes before the folders that match it. */
  isNaming?: boolean;
  /** Unfiled mail comes first, and each folder with its size. `first` names the default, which is chosen as "". */
  isHeap?: boolean;
  first?: string;
  /** The trash is among the folders. */
  bins?: boolean;
  choose(folder: string, create: boolean): void;
}
interface CoverDialog { kind: "cover"; covers: Cover[]; confirm(): void }
/** Without `confirm` there is nothing to say yes to, or not yet. */
interface Confirmation { kind: "confirmation"; title: string; label: string; lines: { text: string; count?: number }[]; note?: string; offersCheck?: boolean; confirm?: () => void }
interface RuleDialog { kind: "rule"; account: string; rule: NewRule; confirm(rule: NewRule): void }
type Dialog = Picker | Confirmation | CoverDialog | RuleDialog | { kind: "keys" };

/** `typed` is what the form holds, and `sent` what was last searched for. */
interface Search { typed: Sought; sent?: Sought; likeWhat?: string; limit: number; revision: number; found?: import("./bridge").FoundMail; error?: Error }

/** `refusal`: why the last request was not taken. `leftOut`: the ticks of the question about folders. */
interface Setup { step?: SetupStep; how: { account?: string; on_disk?: boolean }; refusal: string; isSending: boolean; leftOut: Set<string> }

interface State {
  view: ViewName;
  step: StepName;
  account: string;
  /** The folder that Sort is about; empty for the default. */
  heap: string;
  asking: Asking;
  /** The plan to sort that this page made last, and from which answers. */
  planned?: { plan: string; answers: string };
  revision: number;
  /** As the daemon last gave them; undefined until it has. */
  accounts?: AccountStatus[];
  daemon?: Omit<DaemonStatus, "accounts">;
  homes?: Home[];
  settings?: DaemonSettings;
  /** By account and folder: ticks in the settings that are not saved yet. */
  leavingOut: Map<string, Map<string, boolean>>;
  setup: Setup;
  findings?: Findings;
  folders: ServerFolder[];
  rules?: Rule[];
  proposed?: { account: string; at: number; rules?: Rule[]; error?: Error };
  /** A rule that has just been made, and matches mail that lies elsewhere. */
  toGather?: ChangedRule;
  search: Search;
  history?: { account: string; batches: Batch[]; more: boolean };
  /** The messages of the batch in History's reading pane. */
  openedBatch?: { key: string; shown: number; mail?: MailEvent[]; error?: Error };
  opened?: { key: string; message?: Opened; error?: Error };
  /** Why the daemon cannot be asked. */
  trouble?: Error;
  sort: PlanTab;
  organise: PlanTab;
  selected?: Selected;
  /** How many edits are not yet stored and shown. */
  editing: number;
  /** A proposal's name, while its field has the keyboard. */
  typing?: { key: string; text: string };
  lists: Record<ViewName, ListState>;
  /** From History: those that `undos` names. */
  batches: Map<string, Batch>;
  /** By an item's key: moved by the mail client; waiting its turn; failed. */
  justFiled: Map<string, number>;
  pending: Set<string>;
  failures: Map<string, string>;
  working?: Working;
  /** Of all the actions since the page was last idle. */
  result: { texts: string[]; problems: string[] };
  undos: Undoable[];
  undoing: Set<Undoable>;
  latest?: Undoable;
  dialog?: Dialog;
  /** At a phone's width: whether the reading pane covers the list. */
  reading: boolean;
  auditing: boolean;
}
