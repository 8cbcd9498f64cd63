"""What mail programs write around the text that they quote or forward, in their languages."""

import re


def _prefix(words: str) -> re.Pattern[str]:
    """A subject's first prefix, past the tags of lists and gateways, as in "[EXT] Re[2]: ..."."""
    return re.compile(rf"(?:\[[^\[\]:]*+\] ?)*+\[?(?:{words}) ?(?:[\[(]\d+[\])])? ?[:：]", re.IGNORECASE)


def _label(words: str) -> re.Pattern[str]:
    """Gmail writes bold text between stars."""
    return re.compile(rf"\*?(?:{words})\s?\*?[:：]", re.IGNORECASE)


def _rule(words: str) -> re.Pattern[str]:
    return re.compile(rf"[-_ ]*+(?:{words})[-_ :：]*+$", re.IGNORECASE)


REPLY = _prefix(
    "re|r|aw|sv|antw|antwort|res|rif|odp|ynt|vá|atb|απ|σχετ|отв|ответ|השב|رد|回复|回覆|答复|答覆|返信|회신|답장"
)
# "VS" is a reply in Finnish but a forward in Danish and Norwegian, and a forward must never rank lower.
FORWARD = _prefix(
    "fwd?|wg|tr|rv|enc|i|vs|vb|vl|doorst|pd|ilt|İLT|továbbítás|πρθ|пересл|הועבר|转发|轉寄|轉發|転送|전달"
)

FORWARDED = _rule(
    r"(?:begin )?forwarded message(?: from .{1,200})?|forwarded by .{1,200}"
    "|(?:anfang der )?weitergeleiteten? nachricht|message transféré|début du message (?:réexpédié|transféré)"
    "|(?:inicio del )?mensaje reenviado|(?:inizio )?messaggio inoltrato|mensagem (?:re)?encaminhada"
    "|início da mensagem (?:re)?encaminhada|(?:begin )?doorgestuurd bericht"
    "|vidarebefordrat (?:meddelande|mejl|brev)"
    "|videresendt (?:meddelelse|melding|besked)|välitetty viesti|wiadomość przekazana(?: dalej)?"
    "|(?:пересылаемое|пересланное|перенаправленное) сообщение|начало переадресованного (?:сообщения|письма)"
    "|转发的?邮件|轉寄的?郵件|転送(?:された)?メッセージ|전달된 (?:메시지|메일)"
)
# Outlook and its like write this above a quoted mail and above a forwarded one.
ORIGINAL = _rule(
    "original (?:message|appointment)|reply message|ursprüngliche nachricht|original-?nachricht"
    "|message d['’]origine|message original|mensaje original|messaggio originale|mensagem original"
    "|oorspronkelijk bericht|ursprungligt meddelande|oprindelig meddelelse|opprinnelig melding"
    "|alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna|původní (?:zpráva|e-mail)"
    "|исходное сообщение|原始邮件|邮件原件|原始郵件|元のメッセージ|원본 (?:메시지|메일)"
)
FROM = _label(
    "from|von|de|da|van|från|fra|od|от|від|lähettäjä|kimden|feladó|από|מאת|من|发件人"
    "|寄件者|差出人|送信者|보낸 ?사람"
)
SENT = _label(
    "sent|gesendet|envoyé(?: le)?|enviad[oa](?: el| em)?|inviato|verzonden|skickat|sendt|lähetetty|wysłano"
    "|wysłane|odesláno|отправлено|надіслано|gönderildi|elküldve|küldve|στάλθηκε|נשלח|تاريخ الإرسال|发送时间"
    "|寄件日期|送信日時|보낸 ?날짜"
)
DATE = _label("date|datum|fecha|data|dato|дата|tarih|日期|时间|日時|日付|날짜")
SUBJECT = _label(
    "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|aihe|temat|předmět|тема|konu|主题|主旨"
    "|件名|제목"
)
# "On Tuesday, Ana wrote:", which may be wrapped before its last words.
WROTE = re.compile(
    r"(?:\b(?:wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|kirjoitti"
    r"|napisał|napsal"
    r"|pisze|писал|написал|пишет|yazdı)|写道|寫道|작성|のメール|書きました|@).{0,120}[:：]$"
)
ATTRIBUTION_START = re.compile(r"(?:On|Am|Le|El|Il|Em|Op|Den) .*\d")
