// The review page's state, and what its views are made of.
type Drawn = import("preact").ComponentChildren;
type ViewName = "findings" | "sort" | "organise" | "history" | "rules";

/** One message in one folder. `to` is where the page proposes to move it. */
interface Item extends Placed { key: string; to?: string; confidence?: number; sure?: boolean; stays?: string | null; unread?: boolean; evidence?: Finding }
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
  inResult?: boolean;
  /** It is about more than one finding or message. */
  isBulk?: boolean;
  suggestion?: Opened["suggestions"][number];
  /** What a suggestion would move. */
  heading?: string;
}

interface View {
  title: string;
  key: string;
  rows(): Row[];
  commands(): Command[];
  empty(): string;
  count?(): number | undefined;
  tools?(): Drawn;
  note?(): string | undefined;
  making?(): Working | undefined;
  enter?(): unknown;
}

interface Working { text: string; done?: number; total?: number }
interface NamedBatch { account: string; batch: number }
/** An action of the page. `moved`: how many messages; `hasResisted`: an undo of it has failed. */
interface Undoable { text: string; moved: number; batches: NamedBatch[]; filed: Addressed[]; isUnderWay?: boolean; hasResisted?: boolean }
interface ProposedFolder { key: string; name: string; why: string; items: Item[] }
interface Planning<Plan> { folder: string; making?: Working; plan?: Plan & { items: Item[] }; error?: Error }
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
  choose(folder: string, create: boolean): void;
}
interface CoverDialog { kind: "cover"; covers: Cover[]; confirm(): void }
/** Without `confirm` there is nothing to say yes to, or not yet. */
interface Question { kind: "question"; title: string; label: string; lines: { text: string; count?: number }[]; confirm?: () => void }
type Dialog = Picker | Question | CoverDialog | { kind: "keys" };

interface State {
  view: ViewName;
  account: string;
  revision: number;
  /** As the daemon last gave them; undefined until it has. */
  accounts?: AccountStatus[];
  findings?: Findings;
  folders: ServerFolder[];
  rules?: Rule[];
  history?: { account: string; batches: Batch[]; more: boolean };
  opened?: { key: string; message?: Opened; error?: Error };
  /** Why the daemon cannot be asked. */
  trouble?: Error;
  sort: Planning<{ title: string; obstacle: string; bars: Plan["bars"] }> & { bar: number | null };
  organise: Planning<{ folders: ProposedFolder[]; looked: number }>;
  lists: Record<ViewName, ListState>;
  /** What is typed for each proposed folder. */
  names: Map<string, string>;
  /** By an item's key: dealt with since its plan was made; moved by the mail client; waiting its turn; failed. */
  gone: Set<string>;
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
