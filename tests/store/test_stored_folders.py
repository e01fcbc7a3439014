from contextlib import suppress

from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.store.account import open_account


def test_folders_that_were_read_before_show_every_later_change(tmp_path):
    with open_account(tmp_path, "mine") as store, open_account(tmp_path, "mine") as other:

        def rows():
            with open_account(tmp_path, "mine") as fresh:
                assert store.folders.ever() == fresh.folders.ever()
            return store.folders.ever()

        folders, seen = store.folders, [rows()]
        for change in (
            lambda: folders.add(Folder(b"Tax", "Tax"), 1),
            lambda: other.folders.add(Folder(b"Trips", "Trips"), 2),
            lambda: folders.name({1: Folder(b"Taxes", "Taxes")}),
            lambda: folders.seen(1, 7, FolderStatus("token")),
            lambda: folders.distrust([1]),
            lambda: folders.vanish(1, 3, 4),
            lambda: folders.succeed(1, 2, by_its_mail=True),
            lambda: folders.is_back(1),
        ):
            change()
            assert rows() not in seen
            seen.append(rows())
        assert folders.successors() == {1: 2, 2: 2}

        with suppress(InterruptedError), store.transaction():
            assert folders.add(Folder(b"Never", "Never"), 5) in folders.ever()
            raise InterruptedError
        assert rows() == seen[-1]
