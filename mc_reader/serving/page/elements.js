export const element = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
