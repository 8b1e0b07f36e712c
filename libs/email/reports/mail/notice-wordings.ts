import { anyOf } from '../words.js';

// Languages are in the same order as in cause-wordings.ts.

/** A program that writes of nothing but what became of mail. A postmaster may be a person. */
export const DAEMON = anyOf('daemon|mailer.?d|mail.?delivery');

export const MAIL_SYSTEM = anyOf(
  DAEMON.source,
  'po+st.?master|mail.?(?:system|server|admin)|system.?administrator',
);

export const FAILED = anyOf(
  String.raw`undeliver|non.?deliver|(?:\bnot|n't|cannot|unable to|failed to|able to) (?:be |been )?(?:deliver|sent|send|relayed)|did ?n.t reach`,
  String.raw`deliver\w* .{0,50}(?:fail|error|problem|unsuccessful|aborted)|(?:error|trouble|problem|fail).{0,40}(?:deliver|sending)`,
  String.raw`failure notice|failed (?:e?mail|message)|returned (?:e?mail|to sender)|returning (?:message )?to sender|(?:mail|message) (?:system )?(?:fail|error)|permanent (?:fatal )?(?:error|failure)`,
  String.raw`(?:message|mail) (?:to )?(?:was |has been )?(?:automatically )?(?:rejected|blocked|bounced|refused|returned)|(?:rejected|blocked) your (?:message|e?mail)`,
  'unzustellbar|nicht (?:zugestellt|zustellbar|übermittelt)|(?:zustellung|übermittlung).{0,40}fehl|fehler bei der (?:nachrichten)?zustellung|onbestelbaar|niet (?:worden )?(?:bezorgd|afgeleverd)',
  'inte levereras|olevererbar|ikke leveres|ikke levert|ikke leveret',
  'non (?:remis|distribu|d[ée]livr)|pas (?:pu )?(?:être |été )?(?:remis|distribu|d[ée]livr|livr)|échec de (?:la )?(?:remise|distribution|livraison)|impossible de (?:remettre|distribuer|livrer)',
  'n(?:o|ão) (?:se |ha |foi |pôde |puede |pudo |podido |ser |sido |possível ){0,4}entreg|(?:error|fallo|falha) (?:de|en la|na) entrega|non recapitabile|(?:non|impossibile|mancat[oa]).{0,25}(?:recapit|consegn)|nu a (?:putut fi|fost) livrat',
  'niedostarcz|nie .{0,20}dostarcz|nedoruč|(?:nelze|nebyla|nepodařilo se) doruč|не ?доставлен|не (?:может быть|удалось|удается|было) (?:достав|отправ)|ошибка доставки|не вдалося доставити',
  'ei voitu toimittaa|toimitus epäonnistui|kézbesíthetetlen|nem (?:sikerült |lehetett )?kézbesít|teslim edileme|iletileme|δεν παραδόθηκε',
  '(?:配信|送信|配送|お届け)(?:でき(?:ません|なかっ)|不能|エラー|に失敗|されません)|退信|退回|无法(?:投递|送达|发送)|無法(?:傳遞|投遞|送達)|(?:投递|发送|傳送)失[败敗]|(?:전송|발송|배달|전달).{0,8}(?:실패|못|수 없|되지 않)',
);

export const DELAYED = anyOf(
  String.raw`\bdelayed\b|\bdelay\b|warning (?:message )?only|only a (?:warning|temporary)|not yet been delivered|n.t been delivered yet|still (?:being|trying|undelivered)`,
  String.raw`will (?:be retried|retry|(?:keep|continue) (?:on |to )?(?:re)?try|try again)|attempts will continue|(?:not|no) need to re-?send|delivery incomplete`,
  'verzöger|weiterhin versuch|erneut versucht|nur eine warnung|noch nicht zugestellt|vertraagd|vertraging|fördröj|försen|forsink',
  'retard|différé|pas encore (?:pu )?(?:été|être)|retras|demora|seguir[aá] intentando|atrasad|adiad|ritard|întârzi',
  'opóźni|zpožděn|задерж|отложен|(?:пока|ещё) не доставлен|затрим|viiväst|késleltet|gecik',
  '遅延|遅れて|再送を(?:試み|続け)|再試行され|延迟|延遲|지연',
);

/** As a subject it usually heads a delay notice. */
export const WARNING = anyOf(String.raw`^ ?warning\b`);

/** It outweighs `DELAYED`, as a last notice often tells of the delays that led to it. */
export const GIVEN_UP = anyOf(
  '(?<!not a )permanent (?:fatal )?(?:error|failure)|failed permanently|giv(?:en|ing) up|not going to try|will not (?:be retried|retry|continue)|no further attempts|timeout exceeded',
  'permanenter fehler|dauerhafter fehler|endgültig|erreur (?:permanente|définitive)|err(?:or|o|ore) permanente',
);

export const SUCCEEDED = anyOf(
  String.raw`^ ?(?:delivered|relayed|read)\b|\bsuccess\b|(?<!not |n't |not be |not been |n't be )successfully (?:been )?(?:delivered|relayed)|(?:was|has been) (?:delivered|relayed)\b|delivery .{0,40}is complete|return receipt`,
  'erfolgreich zugestellt|wurde zugestellt|a (?:bien )?été (?:remis|distribué)|успешно доставлен',
);

export const AUTO_REPLY = anyOf(
  String.raw`auto(?:matic|mated)?[ -]?(?:reply|respon|answer)|^ ?auto\b|out of (?:the )?office|vacation|\baway\b`,
  'automatische? ant(?:wort|woord)|abwesen|afwezig|autosvar|automatiskt? svar|réponse automatique|absen[ct]|res(?:puesta|posta) automática|risposta automatica|fuera de la oficina|fuori sede',
  'automatyczna odpowiedź|automatická odpověď|автоответ|автоматический ответ|automaattinen vastaus|automatikus válasz|otomatik yanıt',
  '自動(?:応答|返信|回覆)|不在|自动(?:回复|答复)|자동 ?(?:회신|응답)|부재',
);

export const REPLY = anyOf('^ ?(?:re|aw|sv|antw|odp|fwd?|wg|回复|答复) ?$');

export const COMPLAINT = anyOf(
  '(?:spam|abuse|junk) (?:report|complaint)|feedback (?:loop|report)|complaint about (?:a )?(?:message|e?mail)',
);
