/** "Password", and "key", "token" or "secret", in widely used languages. */
import { Cue } from "./cues.js";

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

export const FOREIGN_PASSWORD_CUE = new Cue(PASSWORD);
