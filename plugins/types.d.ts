// What the add-on's parts share. bridge.d.ts is generated: see generate-types.js.
type AccountStatus = import("./bridge").AccountStatus;
type AccountSettings = import("./bridge").AccountSettings;
type Batch = import("./bridge").HistoryRow;
type Cover = import("./bridge").Cover;
type DaemonSettings = import("./bridge").CurrentSettings;
type DaemonStatus = import("./bridge").Status;
type Entry = import("./bridge").Entry;
type Finding = import("./bridge").OpenFinding;
type Findings = import("./bridge").OpenFindings;
type FolderChoice = import("./bridge").FolderChoice;
type Home = import("./bridge").Home;
type JointSuggestions = import("./bridge").JointSuggestions;
type Mail = import("./bridge").AboutMail;
type MailEvent = import("./bridge").MessageEvent;
type Mishap = import("./bridge").Mishap;
type Moved = import("./bridge").Moved;
type Opened = import("./bridge").OpenedMessage;
type Plan = import("./bridge").Plan;
type Question = import("./bridge").Question;
type Questions = import("./bridge").Inquiry;
type Reply = Questions["answers"][number];
type Answer = import("./bridge").Answer;
type Rule = import("./bridge").Rule;
type ChangedRule = import("./bridge").ChangedRule;
type NewRule = Omit<import("./bridge").AddRule, "account">;
type Sought = Omit<import("./bridge").Find, "account" | "limit">;
type Found = import("./bridge").FoundMessage;
type Passage = import("./bridge").Passage;
type SetupQuestion = import("./bridge").SetupQuestion;
type SetupStep = import("./bridge").SetupStep;
type Twins = import("./bridge").Twins;
type Unfiled = import("./bridge").BestFolder;
type ServerFolder = import("./bridge").FollowedFolder;

type Header = messenger.messages.MessageHeader;
interface Pairing { port: number; token: string }
/** A Thunderbird folder. `known` is its path as mailaudit has it. */
interface Destination { id: string; label: string; known?: string }
interface Placed extends Mail { account: string; folder: string }
interface Filed { moved: Addressed[]; problems: string[] }
/** Messages that are selected in the mail client. */
interface Chosen { account: string; count: number; lookUp(progress: (done: number) => void): Promise<Unfiled[]> }

/** What the review page needs from Thunderbird or a browser. */
interface Host {
  pairing(): Promise<Pairing | undefined>;
  changed(): void;
  open?(mail: Placed): Promise<void>;
  /** Moves by the mail client itself. */
  file?(mail: Addressed[]): Promise<Filed>;
  watchChosen?(take: (chosen: Chosen) => unknown): Promise<void>;
}

// Manifest V3 parts of Thunderbird's API, which its published types still lack.
declare namespace messenger {
  namespace alarms {
    function create(name: string, when: { when?: number; periodInMinutes?: number }): void;
    const onAlarm: WebExtEvent<(alarm: { name: string }) => void>;
  }
  namespace scripting.messageDisplay {
    function getRegisteredScripts(): Promise<unknown[]>;
    function registerScripts(scripts: { id: string; js: string[]; css: string[] }[]): Promise<void>;
  }
  namespace messages {
    function move(ids: number[], folderId: string, options: { isUserAction: boolean }): Promise<void>;
  }
  namespace mailTabs {
    function create(properties: { displayedFolderId: string }): Promise<{ tabId: number }>;
  }
}
