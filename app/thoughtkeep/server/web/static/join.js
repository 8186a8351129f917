// A new account starts with the browser's time zone and language, unless the operator chose others.
function choose(name, preset, wanted) {
  const select = document.querySelector(`select[name=${name}]`);
  const offered = Array.from(select?.options ?? [], (option) => option.value);
  const match = wanted.find((value) => offered.includes(value));
  if (match && select.value === preset) select.value = match;
}

choose("timezone", "UTC", [Intl.DateTimeFormat().resolvedOptions().timeZone]);
choose("language", "en", navigator.languages.map((tag) => tag.split("-")[0]));
