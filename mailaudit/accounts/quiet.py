"""Folders that have long been quiet, and might be closed."""

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.config import Account
from mailaudit.store.account import AccountStore

# Longer than a year, since some folders get mail once a year.
QUIET_SECONDS = 400 * 86400


def quiet_folders(store: AccountStore, account: Account) -> dict[str, float]:
    """By path, the date of its newest mail. An account that gets no more mail is judged as of its end."""
    book, since = RuleBook(store), store.messages.newest_date(store.now()) - QUIET_SECONDS
    spared = {*book.closed, *(rule.folder for rule in book.rules), *store.events.filled_since(since)}
    present, quiet = {folder.folder.path: folder.id for folder in store.folders.present()}, dict[str, float]()
    for topic in Labels.read(store, account).topics.values():
        # The folder of a past year is still the place for that year's mail, while its topic goes on.
        newest = {path: store.mirror.newest_date_in(present[path]) for path in topic.folders}
        if all(date < since for date in newest.values()):
            quiet |= {path: date for path, date in newest.items() if date and present[path] not in spared}
    return quiet
