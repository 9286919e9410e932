// Changes a panel to match new HTML, leaving focus, scrolling and typed text where they are.

export function morph(panel, html) {
  const wanted = document.createElement("template");
  wanted.innerHTML = html;
  match(panel, wanted.content);
}

function match(parent, model) {
  const keys = new Set([...model.children].map((child) => child.id));
  for (const child of [...parent.children]) if (child.id && !keys.has(child.id)) child.remove();
  let here = parent.firstChild;
  for (const wanted of [...model.childNodes]) {
    if (here?.nodeName !== wanted.nodeName || here.id !== wanted.id) {
      parent.insertBefore(wanted, here);
      continue;
    }
    if (here.nodeType !== Node.ELEMENT_NODE) {
      if (here.data !== wanted.data) here.data = wanted.data;
    } else if (!here.isEqualNode(wanted)) {
      for (const name of here.getAttributeNames())
        if (!wanted.hasAttribute(name) && name !== "open") here.removeAttribute(name);
      for (const attribute of wanted.attributes)
        if (here.getAttribute(attribute.name) !== attribute.value)
          here.setAttributeNode(attribute.cloneNode());
      match(here, wanted);
    }
    here = here.nextSibling;
  }
  while (here) {
    const next = here.nextSibling;
    here.remove();
    here = next;
  }
}
