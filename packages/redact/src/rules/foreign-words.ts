/** "Password", and "key", "token" or "secret", in widely used languages. */

export const PASSWORD =
  "passwort|kennwort|contrase[ñn]a|senha|palavra-passe|mot[ _-]?de[ _-]?passe|wachtwoord|has[łl]o|heslo|[şŞs]ifre(?:si|m)?|" +
  "parol[aă]|l[öo]senord|adgangskode|passord|salasana|jelsz[óo]|kata[ _]sandi|mật khẩu|парол[ьяеи]|κωδικός|" +
  "密码|密碼|口令|パスワード|暗証番号|비밀번호|암호|รหัสผ่าน|पासवर्ड|পাসও(?:য়|\\u09df)ার্ড|كلمة (?:المرور|السر)|رمز عبور|סיסמה";
export const KEY =
  "schl[üu]ssel|geheimnis|clave|chave|chiave|clé|secreto|segredo|jeton|sleutel|klucz|anahtar[ıi]?|ключ|токен|секрет|" +
  "密钥|秘钥|金鑰|密鑰|令牌|トークン|キー|秘密鍵|토큰|시크릿|مفتاح";

export const FOREIGN_PASSWORD = new RegExp(`(?:${PASSWORD})$`, "i");
export const FOREIGN_KEY = new RegExp(`(?:${KEY})$`, "i");
export const FOREIGN_WORD = new RegExp(`(${PASSWORD})|${KEY}`, "i");

/** Each word above that can be spelled in ASCII holds one of these. */
const HINTS = (
  "swort|nnwor|rasen|senha|lavra|depas|de pa|de_pa|de-pa|htwoo|haslo|heslo|sifre|parol|senor|gskod|ssord|asana|jelsz|" +
  "sandi|hluss|heimn|clave|chave|hiave|creto|gredo|jeton|leute|klucz|nahta|d ist"
).split("|");
const HINT_LENGTH = 5;
const pairAt = (text: string, at: number): number => ((text.charCodeAt(at) & 31) << 5) | (text.charCodeAt(at + 1) & 31);
/** For the pair of letters that ends a stretch, in either case: how far on a hint may first start. */
const SKIPS = new Uint8Array(1024).fill(HINT_LENGTH - 1);
for (let skip = HINT_LENGTH - 2; skip >= 0; skip--)
  for (const hint of HINTS) SKIPS[pairAt(hint, HINT_LENGTH - 2 - skip)] = skip;
const ANY_HINT = new RegExp(HINTS.join("|"), "iy");

function matchesAt(text: string, at: number): boolean {
  ANY_HINT.lastIndex = at;
  return ANY_HINT.test(text);
}

/** False for most English text. It looks at few of the characters, and so takes a fraction of a pattern's time. */
export function mayHoldForeignWord(text: string): boolean {
  if (/[\xc0-\u1fff\u3040-\ud7ff\uff1a]/.test(text)) return true;
  for (let at = 0; at + HINT_LENGTH <= text.length; ) {
    const skip = SKIPS[pairAt(text, at + HINT_LENGTH - 2)];
    if (!skip && matchesAt(text, at)) return true;
    at += skip || 1;
  }
  return false;
}
