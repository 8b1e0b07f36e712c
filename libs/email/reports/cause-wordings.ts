import { anyOf } from './words.js';

// Each list has English first, then other Germanic languages, Romance, Slavic, the rest of Europe,
// and East Asia. A language that can say NO_SUCH_MAILBOX must be in SENDER too, or "the sender's
// address does not exist" would pass for a dead recipient.

const WHO = String.raw`(?:user(?: ?name| ?id)?|mail ?box|recipient|account|address(?:ee)?|alias|person|local.?part)s?`;
/** As in "the account that you tried to reach". Any other word may change what is not found. */
const FILLER =
  '(?:that|you|your|sent|message|tried|to|reach|entered|specified|given|name|is|was|were|does|wrong|or)';

const MISSING = String.raw`(?:(?:does ?n.?t|do not|not|no longer) exists?|(?:not|wasn't|(?:could ?n.?t|can ?not) be) (?:found|located)|not (?:listed|present) in|no longer (?:valid|in use))`;

const FOREIGN_WHO = anyOf(
  'benutzer|empf(?:ä|ae)nger|postfach|adres|konto|gebruiker|ontvanger|postbus|användare|mottagare|bruger|bruker|modtager|mottaker',
  'utilisateur|destinat[aá]|boîte|compte|usuario|utente|utilizador|buzón|casella|cuenta|dirección|endereço|indirizzo|caixa|utilizator',
  'użytkownik|odbiorc|skrzynk|uživatel|příjemce|schránka|пользовател|получател|адрес|ящик|користувач|одержувач|скриньк',
  'käyttäjä|vastaanottaja|osoite|felhasználó|címzett|postafiók|kullanıcı|alıcı|posta kutusu|χρήστης|παραλήπτης',
  'ユーザ|宛先|あて先|アドレス|メールボックス|アカウント|受信者|用户|用戶|使用者|收件人|收件者|邮箱|信箱|帐[号户]|账[号户]|地址|사용자|수신자|받는 ?사람|주소|계정',
).source;

const FOREIGN_MISSING = anyOf(
  'unbekannt|existiert nicht|nicht (?:gefunden|vorhanden|bekannt|existiert)|gibt es nicht|onbekend|bestaat niet|niet gevonden',
  'okänd|finns inte|hittades inte|ukendt|ukjent|findes ikke|finnes ikke|eksisterer ikke',
  'inconnu|inexist[ae]nt|introuvable|n.existe pas|desconocid|desconhecid|sconosciut|inesistente|n(?:o|ão|on) e[xs]iste|n(?:o|ão) (?:foi |se ha )?encontrad|non (?:è stato )?trovat|necunoscut|nu există',
  'nie istnieje|nieznany|nie ma takiego|nie znaleziono|neexistuje|neznámý|nenalezen|не существует|не найден|неизвестн|несуществующ|нет такого|не існує|не знайдено',
  'tuntematon|ei ole olemassa|ei löy(?:dy|tynyt)|ismeretlen|nem létezik|nem található|bulunamadı|bilinmeyen|mevcut değil|δεν υπάρχει|άγνωστος',
  '存在しません|存在しない(?!か)|見つかりません|不明(?!な)|不存在|找不到|查无此|查無此|존재하지 않|찾을 수 없',
).source;

/** The rest of a clause, short enough that its subject has not changed. */
const NEARBY = '[^.:;!。]{0,70}';

export const NO_SUCH_MAILBOX = anyOf(
  String.raw`\b(?:no such|unknown(?: or \w+)?|non-?exist[ea]nt|unrecogni[sz]ed) (?:local |virtual |e-?mail |mail |to )?${WHO}\b(?! error| agent)`,
  String.raw`\b${WHO} (?:name )?(?:is |was )?(?:unknown|not known|not recogni[sz]ed|non-?existent)\b`,
  String.raw`\b${WHO}\b(?: ${FILLER}){0,6} ${MISSING}\b`,
  String.raw`\bnot (?:an? )?user (?:here|of this)|\brecipient address rejected: invalid address`,
  String.raw`\bnot listed in (?:\S+ ){0,3}(?:directory|address book)`,
  String.raw`\b(?:can ?not|can't|could ?n.?t|could not|unable to) (?:find|locate) (?:the |this |that |any )?(?:user|recipient)(?: by| with|(?! [a-z]))`,
  String.raw`\b(?:invalid|not an? (?:valid|known|registered|existing)) (?:(?:final|local|delivery) ){0,2}(?:recipient|mailbox|user(?: ?id)?)\b(?! count)`,
  String.raw`\b(?:recipient|mailbox) (?:is )?invalid\b|bad destination mailbox`,
  String.raw`\bno ${WHO}(?<!s) (?:here|found|for|called|named|(?:by|of|with) (?:that|this) name)\b`,
  String.raw`\b(?:user|recipient) does ?n.?t have an? (?:\w+ )?account\b|\bnot have (?:this|that|such an?) (?:user|mailbox)\b`,
  `(?:${FOREIGN_WHO})${NEARBY}(?:${FOREIGN_MISSING})`,
  `(?:${FOREIGN_MISSING})[^.:;!。]{0,12}(?:${FOREIGN_WHO})`,
);

export const MAILBOX_FULL = anyOf(
  String.raw`(?:box|folder|maildir|disk|account|user)\b.{0,30}\bfull\b|over.?quota|quota.{0,12}(?:exceed|full|violation)|exceed.{0,30}(?:quota|storage)`,
  'out of storage|(?:insufficient|not enough) (?:disk |system )?(?:space|storage)|mailbox (?:size|exceed)',
  String.raw`\b(?:voll|vol|fullt|fuld|pleine?|llen[oa]|chei[oa]|piena|plină)\b|speicherplatz|kontingent|\bc[uo]+ta\b`,
  String.raw`pełna|przepełn|\bplná\b|переполнен|переповнен|квот|täynnä|megtelt|\bdolu\b`,
  'いっぱい|一杯|容量|已满|已滿|空间不足|空間不足|가득|용량',
);

export const TOO_LARGE = anyOf(
  'too (?:big|large)|(?:message|mail) (?:size|length)|size (?:limit|exceeds)',
  'zu gro(?:ß|ss)|te groot|för stor|trop (?:volumineux|gros|grand)|(?:demasiado|muito|troppo) grande',
  'zbyt duż|слишком (?:большо|велик)|サイズ|过大|過大|너무 큽',
);

export const BAD_ATTACHMENT = anyOf(
  'virus|malware|infected|(?:illegal|banned|prohibited) (?:file|attachment)|attachment (?:type|is not|not allowed)',
  'вирус|ウイルス|病毒|바이러스',
);

export const BAD_CONTENT = anyOf(
  String.raw`spam|\bube\b|\bjunk\b|unsolicited|phishing|content (?:rejected|filter)|message content`,
  'indésirable|no deseado|спам|迷惑|垃圾|스팸',
);

export const SENDER = anyOf(
  // "Returned to sender" is what every bounce is, and blames nobody.
  String.raw`(?<!return(?:ed|ing)? (?:\w+ )?to (?:the )?)\bsenders?\b|originator|\b(?:from|reply-to):? (?:address|header)|\bin reply-to\b|(?:mail|envelope).from\b`,
  String.raw`return.?(?:path|address)|reverse.path|call(?:back|out)|\b(?:your|sending) (?:e-?mail )?(?:ip|domain|server|account|address)\b`,
  String.raw`absender|afzender|avs[äe]ndare?|afsender|expéditeur|émetteur|remitente|remetente|mittente|expeditor|nadawc|odesílatel|отправител|відправник`,
  'lähettäjä|feladó|gönderen|gönderici|αποστολέα|送信者|送信元|差出人|发件人|发信人|寄件[人者]|발신|보낸 ?사람',
);

/** Whatever else a text says, these mean that the mailbox may well exist. */
export const OTHER_CAUSE = anyOf(
  SENDER.source,
  // A block.
  String.raw`polic(?:y|ies)|\bblock(?:ed|ing)?\b|(?:block|black|gr[ae]y|white).?list|\b(?:dns|r)bl\b|reputation|banned|denied|prohibit|filtered|permission`,
  String.raw`\brelaying\b|(?:to|not|no|open) relay\b|relay (?:access|not)|not (?:allowed|permitted|authori[sz]ed)|unauthori[sz]ed|authenticat|\blogin\b|subscriber list|\b(?:spf|dkim|dmarc|ptr|helo|ehlo|tls|ip)\b`,
  'blockier|gesperrt|richtlinie|geblokkeerd|blockera|blokere|blokker|bloqu|blocca|blocat|politi[qc]|blok[ou]|блокир|блоков|политик|estetty|tiltott|engellen',
  '拒否|ブロック|黑名单|黑名單|屏蔽|封鎖|차단',
  'berechtig|toestemming|behörighet|autoris|permis|uprawnie|oprávněn|разрешени|権限|权限|權限|권한',
  // A limit, or a fault that may pass.
  String.raw`\brate\b|limit|too (?:many|much|fast)|throttl|frequency|temporar|try (?:again )?later|timed? ?out|expired|\bloop|hop count`,
  '(?:system|internal|configuration|database|lookup) (?:error|fail|unavailable)|migrat|maintenance|(?:command|file|directory|program) not found|no such file',
  'vorübergehend|tijdelijk|tillfällig|midlertidig|tempor[ae]|tymczasow|dočasn|временн|тимчасов|tilapäi|átmeneti|geçici|一時的|暂时|暫時|频率|일시적',
  // An account that is shut, and may open again.
  'disabled|suspended|inactive|deactivated|frozen|locked|deaktiv|d[ée]sa[ct]+iv|disattiv|отключен|停止|停用|禁用|휴면',
  // A domain that cannot be found, which a fault in DNS also causes.
  String.raw`\b(?:domain|host)(?: name)? (?:is |was )?(?:unknown|not found|does ?n.?t exist|(?:could ?n.?t|can ?not) be found)|(?:unknown|no such|invalid) (?:domain|host)|\b(?:dns|nxdomain)\b`,
  `(?:dom[äa]ne?|domein|domaine|domini[ou]|domeniu|domen[ay]|домен|verkkotunnus|alan adı|ドメイン|ホスト|域名|網域|도메인)${NEARBY}(?:${FOREIGN_MISSING})`,
  // A guess.
  String.raw`\b(?:may|might) (?:not|be|have)\b|possibl[ey]`,
  'möglicherweise|eventuell|mogelijk|kanske|peut-être|il se peut|quizá|es posible|talvez|potrebbe|być może|возможно|可能|수 있',
);
