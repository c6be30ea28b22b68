// The page's data, which blocks.py wrote, and making elements whose text stays text.

const BLOCKS_KEPT = 200;
const opened = new Map();

function block(name) {
  const value = opened.get(name) ?? parsed(document.getElementById(name));
  opened.delete(name);
  opened.set(name, value);
  if (opened.size > BLOCKS_KEPT) opened.delete(opened.keys().next().value);
  return value;
}

async function parsed({ type, textContent }) {
  if (type === "application/json") return JSON.parse(textContent);
  const binary = atob(textContent),
    bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function pictureAddress(number) {
  const found = document.getElementById(`picture-${number}`);
  return found && `data:${found.type};base64,${found.textContent}`;
}

// `kind` is a tag and its classes, as in "p.note". A child that is false or null is left out.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  made.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return made;
}

const userText = (kind, text) => Object.assign(element(kind, text), { dir: "auto" });
const counted = (number) => number.toLocaleString("en");
const decimal = (number, places = 3) => number.toFixed(places).replace("-", "−");
