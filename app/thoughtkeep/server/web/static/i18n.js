// gettext for scripts. The server sends the translations of just the messages that scripts use.
export const language = document.documentElement.lang;
/** For dates and numbers: the language as the browser's region writes it. */
export const locale = navigator.languages.find((tag) => /^\w\w-[A-Z]{2}$/.test(tag) && tag.startsWith(language)) ?? language;

const address = document.documentElement.dataset.messages;
const messages = address ? (await import(address)).default : {};
const plurals = new Intl.PluralRules(language);

const fill = (text, values) => text.replace(/%\((\w+)\)[sd]/g, (_match, name) => values[name]);

/** Translate a message, and fill its %(name)s placeholders. */
export function _(message, values = {}) {
  return fill(messages[message] ?? message, values);
}

/** A word of the data model, such as a category. A user's own words stay as they are. */
export function term(name) {
  const words = name.replaceAll("_", " ");
  return messages[`term\u0004${words}`] ?? words;
}

/** Translate a message about a count, which fills %(num)s. */
export function ngettext(singular, plural, num, values = {}) {
  const forms = messages[singular] ?? [singular, plural];
  return fill(forms[plurals.select(num) === "one" ? 0 : 1], { num: num.toLocaleString(locale), ...values });
}
