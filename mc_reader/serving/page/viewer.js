// Shows a document with one span marked.

import { element, make } from "./elements.js";

// A browser takes many seconds to lay out a whole book, so the text is shown in steps around the mark.
const STEP = 30_000;

// The server counts code points, and JavaScript's strings count UTF-16 units.
function inUnits(text, codePoints) {
  let units = codePoints;
  for (const { index } of text.matchAll(/[\u{10000}-\u{10ffff}]/gu)) {
    if (index >= units) break;
    units += 1;
  }
  return units;
}

export const spanIn = (text, { start, end }) => text.slice(inUnits(text, start), inUnits(text, end));

function cutAt(text, index) {
  const cut = Math.min(Math.max(index, 0), text.length);
  return text.codePointAt(cut - 1) > 0xffff ? cut - 1 : cut;
}

export function hideDocument() {
  element("viewer").hidden = true;
  element("marked").replaceChildren();
}

// Without `className`, the document only opens at the span.
export function showDocument(title, text, span = { start: 0, end: 0 }, className = "") {
  const [start, end] = [inUnits(text, span.start), inUnits(text, span.end)];
  let [first, last] = [cutAt(text, start - STEP), cutAt(text, end + STEP)];
  const box = element("marked");
  const target = make(className ? "mark" : "span", { className }, text.slice(start, end));
  box.replaceChildren(text.slice(first, start), target, text.slice(end, last));

  const earlier = make("button", { type: "button", className: "more" }, "Show earlier text");
  earlier.addEventListener("click", () => {
    const [shown, height] = [first, box.scrollHeight];
    first = cutAt(text, first - 10 * STEP);
    earlier.after(text.slice(first, shown));
    if (first === 0) retire(earlier);
    box.scrollTop = box.scrollHeight - height;
  });
  const later = make("button", { type: "button", className: "more" }, "Show later text");
  later.addEventListener("click", () => {
    const shown = last;
    last = cutAt(text, last + 10 * STEP);
    later.before(text.slice(shown, last));
    if (last === text.length) retire(later);
  });
  if (first > 0) box.prepend(earlier);
  if (last < text.length) box.append(later);

  element("title").textContent = title;
  element("viewer").hidden = false;
  box.scrollTop = target.offsetTop - box.clientHeight / 4;
  return target;
}

function retire(button) {
  element("marked").focus({ preventScroll: true });
  button.remove();
}
