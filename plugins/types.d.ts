// What the bridge sends (mailaudit/bridge/schemas.py), and what the add-on's parts share.
interface Mail { id: string; message_id: string; date: string | null; from: string; subject: string }
interface Reasoned { reason: string | null; examples: (Mail & { folder: string })[]; phrases: string[] }
interface Suggestion extends Reasoned { folder: string; confidence: number }
interface Finding extends Mail, Reasoned { account: string; folder: string; suggested: string | null; confidence: number; finding: string }
interface Proposal { account: string; name: string; phrases: string[]; messages: Mail[] }
interface Findings { findings: Finding[]; proposals: Proposal[]; twins: { folders: string[] }[] }
interface Unfiled extends Mail { folder: string; suggestion: Suggestion }
interface Moved extends Mail { batch: number | null; problem: string | null }
interface ServerFolder { account: string; folder: string; encoded: string }
interface AccountStatus { account: string; user: string; on_disk: boolean; ready: boolean; problems: string[]; obstacle: string; last_audit: string | null }

type Header = messenger.messages.MessageHeader;
interface Pairing { port: number; token: string }
/** A Thunderbird folder. `known` is its path as mailaudit has it. */
interface Destination { id: string; label: string; known?: string }
interface Placed { account: string; folder: string; message_id: string; subject: string; date: string | null }

/** What the review page needs from Thunderbird or a browser. */
interface Host {
  pairing(): Promise<Pairing | undefined>;
  changed(): void;
  open?(mail: Placed): Promise<void>;
  /** Moves by the mail client itself. */
  file?(mail: Placed[], folder: string): Promise<void>;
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
