"""The words with which people talk of a password or a token, in English and German. Model-written.

Any word can be a password, so these are the exceptions: what is not listed here is taken for one.
"""

from thoughtkeep.language.stop_words import STOP_WORDS
from thoughtkeep.language.wordlists import word_set

# "The password is still …": the value, if there is one, comes after these.
HEDGES = word_set(
    """
    now still just simply always never not also only actually currently usually normally probably maybe
    literally really again indeed already either often sometimes then very too no longer
    jetzt nun noch immer nie nicht einfach auch nur aktuell momentan derzeit weiterhin wieder schon mehr
    eigentlich übrigens wohl sehr
    """
)

# After one of these, the rest of the clause is talk: "… is stored in Vault", "the password reset page".
TALK = word_set(f"{STOP_WORDS['en']} {STOP_WORDS['de']}") | word_set(
    """
    via per within without inside across unless whenever since every like instead first twice anymore anywhere
    everywhere somewhere nowhere else please rather whatever something anything nothing must may might
    cannot won't it's that's there's i'm i've we're we've one both none yet though although however
    beim ohne unter sonst jeden jede jeder jedes darf sollte bitte niemals nirgends zuerst sowie

    accepted added asked attached based being built cached changed checked cleared committed compared
    configured copied created decoded decrypted defined deleted derived dropped embedded emailed encoded
    encrypted entered escaped exchanged expected exported exposed fetched filled found generated getting
    given going handled hard-coded hardcoded hashed held hidden ignored included injected invalidated issued
    kept leaked limited loaded logged looked managed masked minted mounted named needed obtained omitted
    parsed passed persisted printed prompted provided pulled put read redacted refreshed refused regenerated
    rejected removed renewed replaced requested required reset resolved retrieved returned reused revoked
    rotated salted saved scoped sealed sent set shared shown signed stored stripped supplied supposed taken
    tied trimmed truncated typed updated used validated verified written
    abgelegt abgelehnt gehasht geändert gesetzt gespeichert hinterlegt rotiert verschlüsselt zurückgesetzt

    appears become belongs breaks came changes comes contain contains ends expire expires fails gets go goes
    leaks lies live lives looks match matches needs rotates seems shows sits stays went work worked works
    ändern eingeben gehört kommt läuft liegt setzen speichern steht vergessen zurücksetzen

    argument attempt attempts auth authentication box change check checks column comparison complexity
    confirmation dialog email emails encoder encryption endpoint entry error errors expiration expiry feature
    field fields file files flag flow form generation generator grant handler handling hash hasher hashes
    hashing header helper hint history input inputs label leak length link list logic login mail manager
    managers meter mismatch modal option page parameter policies policy prompt protected protection recovery
    requirement requirements resets reuse rotation route rule rules screen service setting settings sign-in
    step storage store strength string table tests toggle update validation validator value variable
    verification visibility
    argon2 argon2id bcrypt pbkdf2 scrypt sha256 base64 jwt uuid str int bool null nil undefined true false
    """
)

# These say how it is, but only if nothing unknown follows: not in "correct horse battery staple".
STATES = word_set(
    """
    absent ascii available bad blank broken case-insensitive case-sensitive compromised correct different
    done empty enough expired fine good httponly identical incorrect insecure invalid long long-lived
    mandatory missing new ok okay old opaque optional outdated plain plaintext present public random read-only
    readonly right safe secure sensitive short short-lived single-use stale strong text unchanged unique
    unknown unset unused valid visible weak wrong hourly daily nightly weekly monthly quarterly yearly today
    tomorrow yesterday
    abgelaufen falsch gültig korrekt kurz lang leer pflicht richtig sicher ungültig unsicher täglich
    wöchentlich monatlich heute
    """
)

# What follows a number that is a length or a lifetime.
UNITS = word_set(
    "characters chars digits letters words bytes bits seconds minutes hours days zeichen stellen tage"
)

# Both sides of "log in with Google/GitHub" are among these. Both sides of "admin/sunflower" are not.
WAYS_IN = word_set(
    """
    google github gitlab apple microsoft facebook okta oauth oauth2 oidc saml sso ldap 2fa mfa totp otp
    passkey passkeys email e-mail phone sms user username password passwort benutzer pass pw login logout
    signup register registration session cookie token jwt
    """
)
