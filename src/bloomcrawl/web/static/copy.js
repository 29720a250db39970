// A button with `data-copy` copies the element of that id. Without this script it stays hidden.
"use strict";

for (const button of document.querySelectorAll("button[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(document.getElementById(button.dataset.copy));
    // navigator.clipboard is missing on plain HTTP, which is how a dashboard on another machine is often served.
    if (document.execCommand("copy")) button.textContent = button.dataset.done;
  });
}
