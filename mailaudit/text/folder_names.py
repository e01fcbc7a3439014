"""What a folder's name and special-use flag say about it, in common languages."""

import re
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
NEVER_FETCHED = ("drafts", "trash", "junk", "flagged", "important", "groupware", "labels")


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


_OWN_NAMES = by_name(
    {
        "workflow": """to do, todo, to dos, todos, action, actions, action required, action items, next actions,
            waiting, waiting for, waiting on, awaiting reply,
            follow up, followup, pending, later, read later, to read, to reply,
            reply later, to file, to sort, unsorted, on hold, hold, in progress, done, processed, snoozed, scheduled,
            someday, urgent, important, starred, today, this week, zu erledigen, erledigen, erledigt, warten, wartend,
            warten auf, wiedervorlage, später, offen, wichtig, à faire, à traiter, à lire, en attente, en cours, traité,
            por hacer, pendiente, pendientes, en espera, da fare, in attesa, te doen, wachten, afgehandeld, a fazer,
            aguardando, att göra, do zrobienia, сделать, 待办, 要対応, 保留""",
        "groupware": """calendar, contacts, journal, notes, tasks, sync issues, conversation history, rss feeds,
            kalender, kontakte, notizen, aufgaben, synchronisierungsprobleme, calendrier, tâches,
            problèmes de synchronisation, calendario, contactos, notas, tareas, diario, contatti, attività, agenda,
            contactpersonen, notities, taken""",
        "archive": """archive, archives, archived, old, old mail, older, archiv, ablage, alt, archivo, archivados,
            archivio, archief, arquivo, arkiv, archiwum, архив, 归档, アーカイブ""",
    }
)
_MONTHS = by_name(
    {
        "month": """jan, feb, mar, apr, may, jun, jul, aug, sep, sept, oct, nov, dec, january, february, march, april,
            june, july,
            august, september, october, november, december, januar, februar, märz, mai, juni, juli, oktober,
            dezember, janvier, février, mars, avril, juin, juillet, août, septembre, octobre, novembre, décembre, enero,
            febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre"""
    }
)
_YEAR = re.compile(r"(?:fy)?((?:19[89]|20[0-4])\d)(?:0[1-9]|1[0-2])?年?")
_PART_OF_YEAR = re.compile(r"\d\d?月?|q[1-4]|h[12]")


def is_workflow(level: str) -> bool:
    """People put digits and signs before these, to sort them first."""
    return _OWN_NAMES.get(folded(level).lstrip("0123456789 ")) == "workflow"


def is_groupware(level: str) -> bool:
    return _OWN_NAMES.get(folded(level)) == "groupware"


def is_archive(level: str) -> bool:
    return _OWN_NAMES.get(folded(level).lstrip("0123456789 ")) == "archive"


def split_period(path: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The folded levels without their dates, and the years: 2023/Q1/Acme gives (acme,) and (2023,)."""
    stem, years = [], []
    for level in path.split("/"):
        words = folded(level).split()
        found = [int(year[1]) for word in words if (year := _YEAR.fullmatch(word))]
        rest = [word for word in words if not _YEAR.fullmatch(word)]
        years += found
        undated = [word for word in rest if word not in _MONTHS and not _PART_OF_YEAR.fullmatch(word)]
        if not (years and words and not undated):
            stem.append(" ".join(undated) if found else level.casefold())
    return tuple(stem), tuple(years)
