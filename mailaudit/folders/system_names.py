"""The names that mail clients and providers give their own folders."""

import unicodedata
from collections import defaultdict
from functools import lru_cache

_USES = ("inbox", "sent", "drafts", "trash", "junk", "archive")
# For each language, the names of the six _USES. One that ends in ? is also an everyday word, which may name a topic.
_LANGUAGES = {
    "English": """inbox; sent, sent items, sent mail, sent messages; drafts, draft, templates, outbox, unsent messages;
        trash, bin, deleted, deleted items, deleted messages, deleted mail, recycle bin, wastebasket, trash can;
        junk, spam, junk e-mail, junk mail, bulk, bulk mail, spam mail; archive, archives, archived""",
    "Arabic": """علبة الوارد, البريد الوارد, صندوق الوارد, الوارد?; العناصر المرسلة, البريد المرسل, المرسلة, المرسل?;
        المسودات, مسودات, علبة الصادر; العناصر المحذوفة, المهملات, سلة المهملات, سلة المحذوفات;
        البريد غير الهام, البريد الإلكتروني غير الهام, الرسائل غير المرغوب فيها, غير المرغوب, الرسائل العشوائية,
        البريد العشوائي; الأرشيف, أرشيف""",
    "Basque": "sarrera-ontzia; bidalitakoak, bidalita; zirriborroak; zakarrontzia; zabor-posta; artxiboa",
    "Bengali": "ইনবক্স; প্রেরিত; খসড়া; ট্র্যাশ, ডাস্টবিন?; স্প্যাম; আর্কাইভ",
    "Bulgarian": """входящи, входяща поща, вх. поща; изпратени, изпратени елементи; чернови;
        кошче, изтрити, изтрити елементи; нежелана поща, нежелани имейли; архив""",
    "Catalan": """safata d'entrada; enviats, elements enviats; esborranys, safata de sortida;
        paperera, elements suprimits; correu brossa, brossa?; arxiu""",
    "Chinese": """收件箱, 收件匣, 收件夹; 已发送, 已发送邮件, 已发邮件, 已发信息, 寄件備份, 已傳送, 已寄出;
        草稿箱, 草稿, 草稿匣, 草稿夹, 发件箱, 寄件匣;
        已删除, 已删除邮件, 已删除项目, 已刪除, 已刪除項目, 已刪除郵件, 刪除的郵件, 垃圾桶, 垃圾箱, 废纸篓, 废件箱,
        回收站; 垃圾邮件, 垃圾郵件, 垃圾電郵, 垃圾信件, 垃圾信件匣; 归档, 存档, 封存, 歸檔""",
    "Croatian, Bosnian and Serbian": """ulazna pošta, pristigla pošta, prijemno sanduče, примљене, пријемно сандуче;
        poslano, poslato, poslane stavke, poslate stavke, послато, послате, послате ставке;
        skice?, nacrti?, нацрти?, radne verzije, недовршене;
        izbrisane stavke, избрисане ставке, smeće, смеће, otpad?, отпад?;
        neželjena pošta, neželjena e-pošta, bezvrijedna e-pošta, нежељена пошта, непожељне; arhiva, архива""",
    "Czech": """doručená pošta, příchozí pošta; odeslaná pošta, odeslané; koncepty, rozepsané, pošta k odeslání;
        koš, odstraněná pošta, odstraněné položky; nevyžádaná pošta, nevyžádaná; archiv""",
    "Danish": """indbakke; sendt, sendt post, sendte elementer, sendte beskeder; kladder, udbakke;
        papirkurv, slettet post, slettede elementer, slettede beskeder; uønsket mail, uønsket post, uønsket; arkiv""",
    "Dutch": """postvak in; verzonden, verzonden items, verzonden berichten; concepten, postvak uit;
        prullenbak, prullenmand, verwijderde items, verwijderde berichten;
        ongewenste e-mail, ongewenste berichten, ongewenst, reclame?; archief""",
    "Estonian": """sisendkaust, saabuvad?; saadetud, saadetud kirjad, saadetud üksused; mustandid;
        prügikast, kustutatud, kustutatud üksused, praht?; rämpspost, rämps; arhiiv""",
    "Filipino": "; naipadala, mga naipadalang item; mga draft; basurahan, mga tinanggal na item; ; ",
    "Finnish": """saapuneet; lähetetyt, lähetetyt viestit; luonnokset, lähtevät; roskakori, poistetut, roskat?;
        roskaposti; arkisto""",
    "French": """boîte de réception, courrier entrant; envoyés, éléments envoyés, messages envoyés;
        brouillons, boîte d'envoi; corbeille, éléments supprimés, messages supprimés, poubelle?;
        indésirables, indésirable, courrier indésirable, pourriel, pourriels; archives""",
    "German": """posteingang; gesendet, gesendete, gesendete elemente, gesendete objekte, gesendete nachrichten;
        entwürfe, vorlagen, postausgang; papierkorb, gelöscht, gelöschte elemente, gelöschte objekte,
        gelöschte nachrichten; spamverdacht, unerwünscht; archiv""",
    "Greek": """εισερχόμενα; απεσταλμένα, σταλθέντα; πρόχειρα, προσχέδια?, εξερχόμενα;
        διαγραμμένα, κάδος απορριμμάτων, κάδος απορριμάτων, κάδος, απορρίμματα?;
        ανεπιθύμητα, ανεπιθύμητη αλληλογραφία; αρχειοθέτηση, αρχειοθήκη, αρχείο""",
    "Hebrew": """דואר נכנס, נכנס?; פריטים שנשלחו, נשלחו, נשלח, דואר יוצא; טיוטות; פריטים שנמחקו, אשפה, סל מיחזור;
        דואר זבל, ספאם, זבל?; ארכיון""",
    "Hindi": """इनबॉक्स; भेजे गए आइटम, भेजे गए, भेजा गया, प्रेषित; ड्राफ़्ट, ड्राफ्ट, प्रारूप?;
        हटाए गए आइटम, ट्रैश, रद्दी?; स्पैम, जंक ईमेल, जंक; संग्रह""",
    "Hungarian": """beérkezett üzenetek, beérkező levelek, bejövő levelek, érkezettek;
        elküldött elemek, elküldött üzenetek, elküldött levelek, elküldött, elküldöttek, küldöttek;
        piszkozatok, postázandó üzenetek, vázlatok?; törölt elemek, törölt üzenetek, törölt, lomtár, kuka?, szemetes?;
        levélszemét, kéretlen; archívum, archív""",
    "Icelandic": "innhólf; sendur póstur; drög?; ruslafata, eydd atriði, rusl?; ruslpóstur; ",
    "Indonesian and Malay": """kotak masuk, peti masuk; terkirim, item terkirim, pesan terkirim, dihantar,
        item dihantar; draf, konsep?; item terhapus, item dihapus, pesan terhapus, surat terhapus, item dipadam,
        tong sampah, sampah?; email sampah, e-mel remeh; arsip, arkib""",
    "Italian": """posta in arrivo; inviata, inviati, posta inviata, elementi inviati; bozze, posta in uscita;
        cestino, posta eliminata, elementi eliminati; posta indesiderata, indesiderata; archivio""",
    "Japanese": """受信トレイ, 受信箱; 送信済み, 送信済みアイテム, 送信済みメール, 送信済みトレイ, 送信箱;
        下書き, 送信トレイ; ゴミ箱, ごみ箱, 削除済みアイテム, 削除済み; 迷惑メール, 迷惑メールフォルダ; アーカイブ""",
    "Korean": """받은 편지함, 받은 메일함; 보낸 편지함, 보낸 메일함, 발신 메시지; 임시 보관함, 보낼 편지함;
        휴지통, 지운 편지함, 삭제된 항목; 정크 메일, 정크, 스팸, 스팸함, 스팸 편지함, 스팸 메일함; 보관함, 보관""",
    "Latvian": """iesūtne, ienākošās?; nosūtītie vienumi, nosūtītās, nosūtītās ziņas, nosūtītie; melnraksti;
        izdzēstie vienumi, miskaste, papīrgrozs, atkritne; mēstules, nevēlamais e-pasts; arhīvs""",
    "Lithuanian": """gauti laiškai, gautieji; išsiųsti, išsiųstieji, išsiųsti laiškai; juodraščiai;
        šiukšlinė, šiukšliadėžė, panaikinti elementai; šlamštas, brukalas, nepageidaujamas el. paštas; archyvas""",
    "Norwegian": """innboks; sendt, sendte elementer; utkast, kladd, utboks;
        papirkurv, slettet, sletta, slettede elementer; søppelpost, useriøs e-post, søppel?; arkiv""",
    "Persian": """صندوق ورودی, صندوق دریافت; ارسال شده, موارد ارسال شده; پیش نویس ها, پیش نویس;
        موارد حذف شده, سطل زباله, زباله دان, حذف شده ها; هرزنامه; بایگانی""",
    "Polish": """odebrane, skrzynka odbiorcza; wysłane, elementy wysłane;
        robocze, wersje robocze, kopie robocze, skrzynka nadawcza, szkice?;
        kosz, elementy usunięte, usunięte, usunięte wiadomości; wiadomości-śmieci, niechciane; archiwum""",
    "Portuguese": """caixa de entrada, a receber?; enviados, enviadas, itens enviados, mensagens enviadas;
        rascunhos, caixa de saída; lixeira, itens excluídos, itens eliminados, itens apagados, lixo?, reciclagem?;
        lixo eletrônico, lixo electrónico, e-mail de lixo, correio não solicitado; arquivo, arquivo morto""",
    "Romanian": """mesaje primite, primite?; trimise, elemente trimise, mesaje trimise, expediate?; ciorne, schițe?;
        elemente șterse, articole șterse, coș de gunoi, gunoi?, coș?; e-mail nedorit, mesaje nesolicitate; arhivă""",
    "Russian": """входящие; отправленные; черновики, исходящие; корзина, удаленные;
        спам, нежелательная почта; архив""",
    "Slovak": """doručená pošta; odoslaná pošta, odoslané, odoslané položky; koncepty;
        kôš, odstránené položky, odstránená pošta, vymazané správy; nevyžiadaná pošta; archív""",
    "Slovene": """prejeto; poslano, poslana pošta; osnutki; izbrisano, koš, smeti?;
        neželena pošta, neželena e-pošta, neželena sporočila, vsiljena pošta; arhiv""",
    "Spanish": """bandeja de entrada, recibidos?; enviados, elementos enviados, mensajes enviados;
        borradores, borrador, bandeja de salida; papelera, elementos eliminados, elementos borrados, eliminados,
        basura?; correo no deseado, no deseado, correo electrónico no deseado, correo basura; archivo, archivados""",
    "Swahili": "kikasha; vilivyotumwa, zilizotumwa; rasimu?; vipengee vilivyofutwa, tupio; barua taka; ",
    "Swedish": """inkorg, inkorgen; skickat, skickade, skickade objekt; utkast, utkorg, utkorgen;
        papperskorg, papperskorgen, borttaget, borttagna objekt; skräppost, skräp; arkiv""",
    "Tamil": "இன்பாக்ஸ், அகப்பெட்டி; அனுப்பியவை, அனுப்பிய அஞ்சல்; வரைவுகள்; நீக்கியவை, குப்பை?; ஸ்பேம், எரிதம்; காப்பகம்",
    "Thai": """กล่องขาเข้า, กล่องจดหมายเข้า; รายการที่ส่ง, รายการที่ถูกส่ง, ส่งแล้ว; แบบร่าง, ฉบับร่าง, ร่างจดหมาย;
        ถังขยะ, รายการที่ลบ, รายการที่ถูกลบ; อีเมลขยะ, จดหมายขยะ, กล่องจดหมายขยะ, สแปม; เก็บถาวร""",
    "Turkish": """gelen kutusu, gelen?; gönderilmiş öğeler, gönderilmiş postalar, gönderilenler, gönderilen, giden?;
        taslaklar, giden kutusu, taslak?; silinmiş öğeler, çöp kutusu, çöp sepeti, çöp;
        istenmeyen, istenmeyen e-posta, gereksiz e-posta, önemsiz e-posta, gereksiz?; arşiv""",
    "Ukrainian": """вхідні; надіслані, відправлені; чернетки, вихідні?; кошик, видалені, смітник, сміття?;
        небажана пошта; архів""",
    "Urdu": "ان باکس; بھیجے گئے, ارسال کردہ; ڈرافٹس, ڈرافٹ; کوڑے دان, حذف شدہ آئٹمز; سپام, اسپام; آرکائیو",
    "Vietnamese": """hộp thư đến; đã gửi, thư đã gửi, mục đã gửi; thư nháp, bản nháp, bản thảo?;
        thùng rác, mục đã xóa, các mục đã xóa; thư rác, email rác; lưu trữ""",
}
_ALL_MAIL = "all mail, alle nachrichten, tous les messages, all documents"
_SHORT = 5


@lru_cache(maxsize=4096)
def _spelling(name: str) -> str:
    """Without case, spaces and signs. A short name keeps its accents: Koš is the trash, and Kos an island."""
    text = unicodedata.normalize("NFKC", name.casefold()).replace("\ufe0f", "").replace("ı", "i")
    letters = "".join(letter for letter in text if unicodedata.category(letter)[0] in "LMN")
    bare = "".join(letter for letter in unicodedata.normalize("NFD", letters) if not unicodedata.combining(letter))
    return bare if len(letters) > _SHORT else letters


ARCHIVES = [name for lists in _LANGUAGES.values() for name in lists.split(";")[-1].split(",") if name.strip()]
_SURE = {_spelling(name): "all" for name in _ALL_MAIL.split(",")}
_MEANINGS: defaultdict[str, dict[str, str]] = defaultdict(dict)
for _language, _lists in _LANGUAGES.items():
    for _use, _names in zip(_USES, _lists.split(";"), strict=True):
        for _name in filter(str.strip, _names.split(",")):
            _MEANINGS[_spelling(_name)][_language] = _use
            if not _name.rstrip().endswith("?"):
                _SURE[_spelling(_name)] = _use


def use_named(level: str) -> str:
    """inbox, sent, drafts, trash, junk, archive, all, or "" for a name that may be the owner's own."""
    return _SURE.get(_spelling(level), "")


def meanings_of(level: str) -> dict[str, str]:
    """By language, the use that the name may stand for."""
    return _MEANINGS.get(_spelling(level), {})
