// A new account starts with the browser's time zone and language, where the server knows them.
function choose(name, wanted) {
  const select = document.querySelector(`select[name=${name}]`);
  const offered = Array.from(select?.options ?? [], (option) => option.value);
  const match = wanted.find((value) => offered.includes(value));
  if (match) select.value = match;
}

choose("timezone", [Intl.DateTimeFormat().resolvedOptions().timeZone]);
choose("language", navigator.languages.map((tag) => tag.split("-")[0]));
