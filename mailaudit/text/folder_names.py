"""What a folder's name and special-use flag say about it, in common languages."""

import unicodedata

from mailaudit.domain import Folder

_SYSTEM_NAMES = {
    "inbox": """inbox, posteingang, boîte de réception, bandeja de entrada, posta in arrivo, postvak in, inkorg,
        caixa de entrada, odebrane, входящие, 收件箱, 受信トレイ""",
    "sent": """sent, sent items, sent mail, sent messages, sent-mail, gesendet, gesendete elemente, gesendete objekte,
        envoyés, éléments envoyés, messages envoyés, enviados, elementos enviados, itens enviados, inviata, inviati,
        posta inviata, verzonden, verzonden items, skickat, sendt, wysłane, отправленные, 已发送, 送信済み,
        送信済みアイテム""",
    "drafts": """drafts, draft, templates, outbox, unsent messages, entwürfe, vorlagen, postausgang, brouillons,
        boîte d'envoi, borradores, bandeja de salida, bozze, concepten, rascunhos, utkast, robocze, черновики, 草稿箱,
        下書き""",
    "trash": """trash, bin, deleted, deleted items, deleted messages, papierkorb, gelöscht, gelöschte elemente,
        gelöschte objekte, corbeille, éléments supprimés, papelera, elementos eliminados, cestino, posta eliminata,
        prullenbak, verwijderde items, lixeira, itens excluídos, papperskorg, kosz, корзина, удаленные, 已删除, ゴミ箱,
        削除済みアイテム""",
    "junk": """junk, spam, junk e-mail, junk email, junk mail, bulk, bulk mail, junk-e-mail, spamverdacht, indésirables,
        courrier indésirable, pourriel, correo no deseado, posta indesiderata, ongewenste e-mail, lixo eletrônico,
        skräppost, спам, 垃圾邮件, 迷惑メール""",
    "all": "all mail, alle nachrichten, tous les messages, all documents",
}
# Folders under these are still top-level folders to their owner.
_ROOTS = ("inbox", "[gmail]", "[google mail]")
# Mail that its owner has thrown away or not yet written says nothing about filing, and the others repeat mail.
NEVER_FETCHED = ("drafts", "trash", "junk", "flagged", "important")


def folded(name: str) -> str:
    """A name without case, accents and the choice of separator."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(letter))
    return " ".join("".join(letter if letter.isalnum() else " " for letter in letters).split())


def by_name(lists: dict[str, str]) -> dict[str, str]:
    return {folded(name): kind for kind, names in lists.items() for name in names.split(",")}


_USES = by_name(_SYSTEM_NAMES)


def system_use(folder: Folder) -> str:
    """inbox, sent, drafts, trash, junk, all, another special-use attribute, or "" for the owner's own folders."""
    if folder.special_use:
        return folder.special_use
    levels = folder.path.split("/")
    if len(levels) > 1 and levels[0].casefold() in _ROOTS:
        levels = levels[1:]
    use = _USES.get(folded(levels[0]), "")
    return "" if use == "inbox" and len(levels) > 1 else use
