"""Which of the labels in a Takeout are folders. Google names its own in the account's language."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from mailaudit.mail.decoding import decode_words

ARCHIVE, CHATS = "Archive", "Chats"
_FOLDERS = ("Inbox", "Sent", "Drafts", "Spam", "Trash", CHATS)
# Gmail shows such mail under none of its other labels.
_EXCLUSIVE = ("Trash", "Spam", "Drafts", CHATS)

# For each language: the six _FOLDERS, the labels that only say a state, and the word in the name of each category.
_LANGUAGES = (
    "inbox; sent, sent mail; draft, drafts; spam; trash, bin; chat, chats; "
    "archived, opened, unread, important, starred, snoozed, muted, scheduled, all mail; ",
    "posteingang; gesendet; entwurf, entwürfe; ; papierkorb; ; "
    "archiviert, geöffnet, ungelesen, wichtig, markiert, zurückgestellt, ignoriert, geplant; kategorie",
    "boîte de réception; envoyé, envoyés, messages envoyés; brouillon, brouillons; ; corbeille; tchat; archivé, "
    "archivés, messages archivés, ouvert, ouverts, non lu, non lus, importants, favoris, suivis, messages suivis; "
    "catégorie",
    "recibidos, bandeja de entrada; enviado, enviados; borrador, borradores; ; papelera; ; archivado, archivados, "
    "abierto, abiertos, no leído, no leídos, importante, importantes, destacado, destacados, pospuestos; categoría",
    "safata d'entrada; enviat, enviats; esborrany, esborranys; correu brossa; paperera; xat; "
    "arxivat, arxivats, obert, oberts, no llegit, no llegits, importants, destacat, destacats; categoria",
    "posta in arrivo; inviato, inviati, posta inviata; bozza, bozze; ; cestino; ; archiviato, archiviati, aperto, "
    "aperti, da leggere, non letto, non letti, importante, importanti, speciale, speciali, posticipati; categoria",
    "caixa de entrada; enviado, enviados, enviadas; rascunho, rascunhos; ; lixeira, lixo; bate-papo; "
    "arquivado, arquivada, arquivados, arquivadas, aberto, aberta, abertos, abertas, não lido, não lida, não lidos, "
    "não lidas, importante, com estrela, marcado com estrela, adiados; categoria",
    "postvak in; verzonden; concept, concepten; ; prullenbak; ; "
    "gearchiveerd, geopend, ongelezen, belangrijk, met ster, gesnoozed; categorie",
    "inkorg, inkorgen; skickat, skickade; utkast; skräppost; papperskorg, papperskorgen; chatt; "
    "arkiverat, arkiverad, arkiverade, öppnat, öppnad, öppnade, oläst, olästa, viktigt, stjärnmärkt; kategori",
    "indbakke, innboks; sendt; kladde, kladder, utkast; søppelpost; papirkurv; ; "
    "arkiveret, arkivert, åbnet, åpnet, ulæst, ulæste, ulest, vigtig, vigtigt, viktig, stjernemarkeret, stjernemerket; "
    "kategori",
    "odebrane; wysłane; wersja robocza, wersje robocze; ; kosz; czat; "
    "zarchiwizowane, otwarte, nieprzeczytane, ważne, oznaczone gwiazdką; kategoria",
    "doručená pošta, doručené; odesláno, odeslané; koncept, koncepty; ; koš; ; "
    "archivováno, archivované, otevřeno, otevřené, nepřečteno, nepřečtené, důležité, s hvězdičkou; kategorie",
    "gelen kutusu; gönderildi, gönderilmiş postalar; taslak, taslaklar; ; çöp kutusu; sohbet; "
    "arşivlendi, arşivlenmiş, açıldı, okunmadı, okunmamış, önemli, yıldızlı; kategori",
    "входящие; отправленные; черновик, черновики; спам; корзина; чат; архивированные, в архиве, архивировано, "
    "открытые, открыто, прочитанные, непрочитанные, важное, важные, помеченные; категория",
    "受信トレイ; 送信済み, 送信済みメール; 下書き; 迷惑メール; ゴミ箱; チャット; "
    "アーカイブ済み, 開封済み, 未読, 重要, スター付き; カテゴリ",
    "收件箱, 收件匣; 已发送, 已发邮件, 寄件備份; 草稿; 垃圾邮件, 垃圾郵件; 已删除邮件, 回收站, 垃圾桶; 聊天; "
    "已归档, 已封存, 已打开, 已開啟, 未读, 未讀取, 重要, 重要邮件, 重要郵件, 已加星标, 已加星號; 类别, 類別",
    "받은편지함; 보낸편지함; 임시보관함; 스팸, 스팸함; 휴지통; 채팅; "
    "보관됨, 보관처리됨, 열림, 열어봄, 읽지 않음, 중요, 중요편지함, 별표편지함; 카테고리",
)
_STATE = re.compile(
    r"imap_.*|category[ _](?:personal|primary|social|promotions|updates|forums|purchases|travel|bills|finance|receipts"
    r"|reservations)"
)


class _Language:
    def __init__(self, written: str) -> None:
        *folders, states, category = ([*filter(None, map(str.strip, label.split(",")))] for label in written.split(";"))
        self._names = {name: folder for folder, names in zip(_FOLDERS, folders, strict=True) for name in names}
        self._names |= dict.fromkeys(states, "")
        words = "|".join(category)
        self._category = re.compile(rf"(?:{words})[\s:：_][^/]+|[^/]+ カテゴリ") if words else _STATE

    def meaning(self, label: str) -> str | None:
        """A folder, "" for a state, or None if the label is not Google's."""
        name = label.lower().replace("’", "'")
        return "" if self._category.fullmatch(name) else self._names.get(name)


class LabelMeanings:
    """Of one file, so that the owner of an English account keeps a label called Wichtig."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        english, *others = map(_Language, _LANGUAGES)
        known = {use: [label for label in counts if use.meaning(label) is not None] for use in (english, *others)}
        uses = {item: sum(counts[label] for label in labels) for item, labels in known.items()}
        # The inbox's name gives away a second language, as in two exports that were joined.
        spoken = [english] + [
            label
            for label in others
            if uses[label] == max(uses.values()) or "Inbox" in map(label.meaning, known[label])
        ]
        self._meanings = {label: use.meaning(label) for use in reversed(spoken) for label in known[use]}

    def folders(self, labels: Iterable[str]) -> list[str]:
        folders = [folder for label in labels if (folder := self._meanings.get(label, label))]
        return [label for label in _EXCLUSIVE if label in folders][:1] or folders or [ARCHIVE]


@lru_cache(maxsize=4096)
def labels_in(header: bytes) -> tuple[str, ...]:
    """Google encodes the whole list, commas and quotes included."""
    text = unicodedata.normalize("NFC", decode_words(header)).replace('\\"', '""')
    written = next(csv.reader([text], skipinitialspace=True), [])
    labels = ("/".join(filter(None, map(str.strip, label.split("/")))) for label in written)
    return tuple(filter(None, labels))
