// What old browsers need. It is in the JavaScript of 2009, so that all of them can read it.

// A browser that could not run the page's script, or lay the page out, gets a sentence.
addEventListener("load", function () {
  var able = document.body.hasAttribute("data-started") && CSS.supports("width", "max(1px, 1px)");
  if (!able) /** @type {HTMLElement} */ (document.getElementById("too-old")).removeAttribute("hidden");
});

// Before Chromium 84 a flex box has no `gap`, so each child gets half of it as a margin on each side.
// Each rule that lays out a box gains one that tells the children, and the cascade does the rest.

var MARGINS =
  "@media all { * { --flex: 0; --column: 0; --row-gap: 0px; --column-gap: 0px; --wraps: 0; --before: 1; --after: 1;" +
  " --x: calc(var(--column-gap) * var(--flex) * (1 - var(--column)) / 2);" +
  " --y: calc(var(--row-gap) * var(--flex) * max(var(--column), var(--wraps)) / 2);" +
  " margin: var(--y) calc(var(--x) * var(--after)) var(--y) calc(var(--x) * var(--before)); }" +
  // A row has no gap at its ends. A picture may have bare text beside it, which is not a child.
  " :first-child:not(svg) { --before: 0; } :last-child:not(svg) { --after: 0; } }";

/** @param {CSSStyleSheet | CSSMediaRule} sheet */
function passGapsToChildren(sheet) {
  for (var at = sheet.cssRules.length - 1; at >= 0; at--) {
    var rule = sheet.cssRules[at];
    if (rule instanceof CSSMediaRule) passGapsToChildren(rule);
    if (!(rule instanceof CSSStyleRule)) continue;
    var style = rule.style;
    var told = [
      style.display && "--flex:" + Number(/flex/.test(style.display)),
      style.flexDirection && "--column:" + Number(/column/.test(style.flexDirection)),
      style.flexWrap && "--wraps:" + Number(style.flexWrap !== "nowrap"),
      style.rowGap && "--row-gap:" + style.rowGap,
      style.columnGap && "--column-gap:" + style.columnGap,
    ].filter(Boolean);
    var boxes = rule.selectorText.split(",").filter(function (selector) {
      return !/::/.test(selector);
    });
    if (rule.selectorText === "*") sheet.insertRule(MARGINS, at + 1);
    else if (told.length && boxes.length) sheet.insertRule(boxes.join(" > *,") + " > * {" + told.join(";") + "}", at + 1);
  }
}

if (Number((/Chrome\/(\d+)/.exec(navigator.userAgent) || [])[1]) < 84) passGapsToChildren(document.styleSheets[0]);
