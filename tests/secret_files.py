"""Files of secrets as programs write them, and innocent files that look like them. All values are made up."""

import base64
import json
import random
import string
from textwrap import wrap


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def key_lines(seed=0):
    return wrap(base64.b64encode(random.Random(seed).randbytes(448 + 5 * seed)).decode(), 64)


def key(kind="PRIVATE KEY", seed=0):
    return "\n".join([f"-----BEGIN {kind}-----", *key_lines(seed), f"-----END {kind}-----\n"])


def codes(form, alphabet=string.digits):
    return [form.format(noise(4, alphabet, n), noise(4, alphabet, -n)) for n in range(1, 11)]


def dumped(**values):
    return json.dumps(values, indent=2)


_WORD, _LONG, _B64 = "Tr0ub4dor&3", noise(40), noise(43) + "="
_BODY = "\n".join(key_lines())
_BEGIN, _END = key().splitlines()[0], key().splitlines()[-1]
_SITE = "https://bank.test"

SECRET = {
    "Chrome Passwords.csv": f"name,url,username,password,note\nbank,{_SITE},ana,{_WORD},\n",
    "firefox.csv": f'"url","username","password","httpRealm","guid"\n"{_SITE}","ana","{_WORD}",,"1"\n',
    "safari.csv": f"Title,URL,Username,Password,Notes,OTPAuth\nBank,{_SITE},ana,sunflower,,\n",
    "lastpass.csv": f'url,username,password,totp,extra,name\n{_SITE},ana,{_WORD},,"a\nb\nc",Bank\n',
    "vault.csv": f"folder,type,name,login_uri,login_username,login_password\n,login,B,{_SITE},a,{_WORD}\n",
    "keepass.csv": '"Account","Login Name","Password","Web Site"\n"Bank","ana","correct horse battery","b"\n',
    "konten.csv": f"Meine Konten\n\nSeite;Benutzer;Passwort\nBank;ana;{_WORD}\n",
    "export.tsv": f"site\tuser\tpassword\nbank\tana\t{_WORD}\n",
    "deploy.csv": f"Access key ID,Secret access key\nAKIA{noise(16).upper()},{_LONG}\n",
    "new_user.csv": f"User name,Password,Console sign-in URL\nana,${_WORD},{_SITE}\n",
    "accounts.md": f"# Accounts\n\n| Site | Login | Password |\n|---|---|---|\n| Bank | ana | {_WORD} |\n",
    "passwords.txt": f"Bank\nana / {_WORD}\n\nMail\nana / sunflower7\n",
    "warden.json": dumped(encrypted=False, folders=[], items=[{"login": {"password": _WORD}}]),
    "proton.json": dumped(version="1", vaults={"a": {"items": [{"content": {"password": _WORD}}]}}),
    "fox.json": dumped(nextId=2, logins=[{"encryptedPassword": _LONG}]),
    "sites.json": json.dumps([{"url": _SITE, "username": "ana", "password": _WORD}] * 3),
    "aegis.json": dumped(db={"entries": [{"info": {"secret": noise(32, "ABCDEF234"), "digits": 6}}]}),
    "otp.txt": f"otpauth://totp/Bank:ana?secret={noise(32, 'ABCDEF234')}\n",
    "database.xml": f'<?xml version="1.0"?>\n<KeePassFile><Root><Value>{_WORD}</Value></Root></KeePassFile>',
    "sitemanager.xml": f'<?xml version="1.0"?>\n<FileZilla3><Pass>{_WORD}</Pass></FileZilla3>',
    "Wi-Fi.xml": f'<?xml version="1.0"?>\n<WLANProfile><keyMaterial>{_WORD}</keyMaterial></WLANProfile>',
    "cookies.txt": f"# Netscape HTTP Cookie File\n.bank.test\tTRUE\t/\tTRUE\t0\tsid\t{_LONG}\n",
    "env": f"# Production\nDEBUG=false\nDB_PASSWORD={_WORD}\n",
    "env.txt": f"DATABASE_URL=postgres://app:{noise(12)}@db/app\nPORT=80\n",
    "setenv.sh": f'#!/bin/sh\nexport REGION=eu\nexport API_KEY="{_LONG}"\n',
    "vars": f"MAILGUN_KEY={_LONG}\nHOST=a\n",
    "lower.cfg": f"db_host=a\ndb_user=app\ndb_password={_WORD}\n",
    "multiline": f'HOST=a\nSIGNING_KEY="{key()}"\nDB_PASSWORD={_WORD}\n',
    "env.example": f"JWT_SECRET={_LONG}\n",
    "secrets.py": f'API_KEY = "{_LONG}"\nDB_PASSWORD = "{_WORD}"\n',
    "db-secrets.yml": f"production:\n  user: app\n  password: {_WORD}\n",
    "api_keys.json": dumped(weather=_LONG, maps=noise(32)),
    "github-token.txt": noise(40, "0123456789abcdef") + "\n",
    "project-4f2a.json": dumped(type="service_account", project_id="a", private_key=key()),
    "oauth.json": dumped(installed={"client_id": "a", "client_secret": noise(24)}),
    "session.json": dumped(token=_LONG, refresh_token=_LONG, scopes=["a"]),
    "sts.json": dumped(Credentials={"AccessKeyId": "a", "SecretAccessKey": _LONG}),
    "docker.json": dumped(auths={"registry.test": {"auth": _LONG}}),
    "principal.json": dumped(appId="a", displayName="b", password=_LONG, tenant="c"),
    "kaggle.json": dumped(username="ana", key=_LONG),
    "state.json": dumped(version=4, terraform_version="1.9.0", serial=1, lineage="a", resources=[]),
    "postman.json": dumped(
        values=[{"key": "pw", "value": _WORD, "type": "secret"}], _postman_variable_scope="a"
    ),
    "init.txt": f"Unseal Key 1: {_B64}\nUnseal Key 2: {_B64}\n",
    "aws.txt": f"[default]\naws_access_key_id = a\naws_secret_access_key = {_LONG}\n",
    "drive.conf": f'[drive]\ntype = drive\ntoken = {{"access_token":"{_LONG}"}}\n',
    "client.cnf": f"[client]\nuser = app\npassword = {_WORD}\n",
    "Home.nmconnection": f"[connection]\nid=Home\n\n[wifi-security]\npsk={_WORD}\n",
    "wpa_supplicant.conf": f'country=SE\nnetwork={{\n  ssid="Home"\n  psk="{_WORD}"\n}}\n',
    "cluster.yaml": f"apiVersion: v1\nkind: Config\nusers:\n- name: a\n  user:\n    token: {_LONG}\n",
    "db.yaml": f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  password: {noise(16)}\n",
    "dumped.yaml": f"apiVersion: v1\ndata:\n  password: {noise(16)}\nkind: Secret\nmetadata:\n  name: db\n",
    "machines": f"machine bank.test\n  login ana\n  password {_WORD}\n",
    "remotes": f"https://ana:{noise(20)}@git.test\n",
    "postgres": f"db.test:5432:app:ana:{_WORD}\n",
    "shadow": f"daemon:*:19000:0:99999:7:::\nana:$6${noise(16)}${noise(86)}:19000:0:99999:7:::\n",
    "all.yml": f"$ANSIBLE_VAULT;1.1;AES256\n{noise(80, string.digits)}\n",
    "blog.php": f"<?php\ndefine( 'DB_PASSWORD', '{_WORD}' );\n$table_prefix = 'wp_';\n",
    "wg0.conf": f"[Interface]\nAddress = 10.0.0.2/32\nPrivateKey = {_B64}\n\n[Peer]\nPublicKey = {_B64}\n",
    "identity.txt": f"# created: 2026-05-12\n# public key: age1a\nAGE-SECRET-{'KEY'}-1{noise(58).upper()}\n",
    "office.ovpn": f"client\ndev tun\n<key>\n{key()}</key>\n",
    "deploy": key("OPENSSH PRIVATE KEY"),
    "backup.asc": key("PGP PRIVATE KEY BLOCK"),
    "bundle.crt": key("CERTIFICATE", 1) + key("RSA PRIVATE KEY"),
    "putty.txt": f"PuTTY-User-Key-File-{3}: ssh-rsa\nPublic-Lines: 1\nAAAA\nPrivate-Lines: 10\n{_BODY}\n",
    "signing.json": dumped(kty="EC", crv="P-256", x=_LONG, d=_LONG),
    "UTC--2026": dumped(address="a", crypto={"cipher": "a", "ciphertext": _LONG, "kdf": "scrypt"}),
    "app.key": noise(32, "0123456789abcdef"),
    "app.key.bak": f"base64:{_B64}\n",
    "github-recovery-codes.txt": "\n".join(codes("a{}-b{}", "0123456789abcdef")),
    "ana.txt": "SAVE YOUR BACKUP CODES\n\nKeep them safe.\n\n"
    + "\n".join(codes("1. {} {}"))
    + "\n\n* Use each once.\n",
    "discord_backup_codes.txt": "These are your codes.\n\n"
    + "\n".join(codes("* {}-{}", string.ascii_lowercase + "123")),
    "2fa.txt": ", ".join(codes("{}{}")),
    "disk.txt": "BitLocker Drive Encryption recovery key\n\nRecovery Key:\n\n" + "-".join(["123456"] * 8),
    "recovery-codes.txt": "\n".join(codes("{}-{}", string.ascii_lowercase)),
    "app.secrets.json": json.dumps({"db_password": "sunflower", "host": "a"}),
    "model.json": json.dumps({"model": "small", "api_key": _LONG}),
    "keeper.json": dumped(records=[{"title": "Bank", "login": "ana", "password": "sunflower"}]),
    "entries.txt": f"[Bank]\nUser: ana\nPassword: sunflower\n\n[Mail]\nUser: ana\nPassword: {_WORD}\n",
    "password.txt": "sunflower\n",
    "vpn-auth.txt": f"ana\n{_WORD}\n",
    "variables.yaml": "HOST: a\nDB_PASSWORD: sunflower\n",
    "set.bat": "@echo off\nset HOST=a\nset DB_PASSWORD=sunflower\n",
    "key.properties": "storePassword=sunflower\nkeyAlias=upload\n",
    "wallet.txt": "Seed phrase\n" + "apple river stone cloud tiger lemon " * 2,
}

INNOCENT = {
    "secrets.py": '"""Random tokens."""\nimport os\n\ndef token(n):\n    return os.urandom(n).hex()\n',
    "credentials.py": 'PASSWORD = os.environ["PASSWORD"]\nTOKEN = "access_token"\nSECRET_KEY = ""\n',
    "tokens.py": 'PLUS_TOKEN = "PLUS"\nEOF_TOKEN = "end_of_file"\n',
    "tokens.json": dumped(blue="#0044ff", spacing="16px", font="Inter"),
    "special_tokens_map.json": dumped(bos_token="<s>", unk_token="[UNK]"),
    "keys.json": dumped(save="Ctrl+S", password="Ctrl+Shift+P"),
    "password-policy.md": "# Password policy\n\nPassword: at least 12 characters\nToken: renewed yearly\n",
    "passwords.md": "# Passwords\n\nWe hash each with PBKDF2 and SHA256, and keep no copy.\n",
    "passwords.rst": "Passwords\n=========\n\nHashers\n-------\n\n* Argon2\n* PBKDF2\n",
    "family secrets.txt": "Chapter 1: The attic\nThe secret: nobody had told her.\n",
    "wifi.md": f"# Guests\n\nThe password is {_WORD}.\n",
    "cabin.txt": f"Door: 4711\nWifi password: {_WORD}\nBins: Tuesday\n",
    "house.md": f"# House\n\nWifi\nPassword: {_WORD}\n\nAlarm\nPassword: sunflower\n\nBins go on Friday.\n",
    "design-tokens.json": dumped(colours=[{"name": "blue", "id": noise(24, seed=n)} for n in range(9)]),
    "credentials.md": "# Credentials\n\nMSc, 2019\n",
    "env.sample": "DB_PASSWORD=postgres\nAPI_KEY=your-api-key\nDATABASE_URL=postgres://user:pass@db/app\n",
    "example.env": "SECRET_KEY=\nTOKEN=<token>\nSMTP_PASSWORD=changeme\n",
    "secrets.example.yaml": "password: hunter22\n",
    "wp-config-sample.php": "<?php\ndefine( 'DB_PASSWORD', 'password_here' );\n$table_prefix = 'wp_';\n",
    "env.sh": "export PATH=/opt/bin:$PATH\nexport TOKEN=$(pass show ci)\nexport OLDPWD=/srv\nPWD=/srv/app\n",
    "env.py": "from alembic import context\n\nconfig = context.config\n",
    "env.yml": "name: science\ndependencies:\n  - numpy=2.1\n",
    "os-release": 'NAME="Debian"\nVERSION_ID=12\nMAX_TOKEN=4096\nSORT_KEY=created_at\n',
    "messages.properties": "login.password=Password\nlogin.token=Enter the code\nlogin.secret=Geheimnis\n",
    "settings.py": f'DEBUG = True\nSECRET_KEY = "{_LONG}"\n',
    "compose.yaml": "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: postgres\n",
    "secret.yaml": "apiVersion: v1\nkind: Secret\ndata:\n  password: {{ .Values.password }}\n",
    "request.json": dumped(username="ana", password="hunter22"),
    "auth.json": dumped(title="Sign in", password="Password", forgot="Forgot it?"),
    "tokens.txt": "apple\nriver\nstone\n",
    "en.json": dumped(username="Username", password="Password"),
    "schema.json": dumped(properties={"password": {"type": "string"}, "client_secret": {"type": "string"}}),
    "audit.csv": "system,password,owner\nmail,yes,ana\nwiki,no,ben\n",
    "resets.csv": "user,password changed,by\nana,2026-05-12,ben\n",
    "import template.csv": "name,url,username,password\n",
    "words.csv": "english,german\npassword,Passwort\nhouse,Haus\ngarden,Garten\n",
    "fields.md": "| Field | Type |\n|---|---|\n| password | text |\n| email | varchar |\n",
    "signup.txt": "You need a name, password, and address.\nFill them in, then, press Send.\n",
    "how-to.md": f"It starts with `{_BEGIN}`, ends with `{_END}`, and lies in /etc/ssl/private/server.\n",
    "blank.md": f"Paste it so:\n\n{_BEGIN}\n...\n{_END}\n",
    "pem.java": f'return "{_BEGIN}\\n" + base64EncodedPrivateKey + "\\n{_END}";\n',
    "vpn.conf": "[Interface]\nPrivateKey = <yours>\n",
    "server.crt": key("CERTIFICATE"),
    "signer.asc": key("PGP PUBLIC KEY BLOCK"),
    "answer.key": "1. The mitochondria\n2. Photosynthesis\n",
    "recovery.md": "# Recovery codes\n\nPrinted on:\n\n" + "2026-01-05\n" * 4,
    "mnemonics.txt": "Mnemonic\nmy very eager mother just served us nine pizzas\n",
    "postcodes.txt": "\n".join(codes("{}{}")),
    "ids.txt": f"commit {noise(40, '0123456789abcdef')}\nrisk-{'assessment' * 4}\n"
    "ASIAPACIFICREGIONALOFFICE\nASIA\nPACIFIC\nREGION123\nhf_hub_download\n",
    "prefixes.md": "Tokens start with ghp_\nand\nthen\nhave\nthirty\nsix\nletters\nor\ndigits\nafter\nthat\n",
}
