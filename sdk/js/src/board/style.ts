/** Font and colour are the page's, and every tint is of that colour, so it suits any background. */
const STYLE = `
:host { display: block; overflow-x: auto; --reprise-line: color-mix(in srgb, currentColor 18%, transparent) }
:host([hidden]) { display: none }
table { width: 100%; border-collapse: collapse; font: inherit; color: inherit }
caption { padding: .4em .52em; text-align: start; font-weight: bold; font-size: 1.15em }
th, td { padding: .4em .6em; text-align: end; font-variant-numeric: tabular-nums; white-space: nowrap }
tr { border-bottom: 1px solid var(--reprise-line) }
thead th { padding-inline: .7em; font-size: .85em }
tbody th, tfoot th { font-weight: inherit }
tfoot tr { border-top: 3px double var(--reprise-line) }
[part~=player] { width: 100%; min-width: 5em; text-align: start; white-space: normal; overflow-wrap: anywhere; overflow: clip }
[part~=own] { font-weight: bold; background: color-mix(in srgb, currentColor 10%, transparent) }
small { padding: 0 .4em; border: 1px solid; border-radius: .3em; font-weight: normal; white-space: nowrap }
p { margin: .6em; overflow-wrap: anywhere }
p:empty { margin: 0 }
[part=error]:not(:empty) { padding-inline-start: .6em; border-inline-start: 3px solid #e5484d }
`;

/** Unlike a `<style>`, it needs no allowance in the page's content security policy. */
export function styleSheet(): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  return sheet;
}
