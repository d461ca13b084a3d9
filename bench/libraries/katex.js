// Typesets 600 formulas as HTML with KaTeX.
const katex = load('katex/dist/katex.js');
const formulas = [
  n => String.raw`\sum_{k=1}^{${n}} \frac{(-1)^k}{k^2} \le \sqrt[3]{\pi + ${n}}`,
  n => String.raw`\int_0^\infty e^{-${n}x^2}\,dx = \frac12 \left(\frac{\pi}{${n}}\right)^{1/2}`,
  n => String.raw`\begin{pmatrix} a_{${n}} & \beta \\ \hat\gamma & \mathbb{R}^{${n}} \end{pmatrix} \text{ for all } x`,
];

function job(variant) {
  return Array.from({ length: 600 }, (_, n) => katex.renderToString(formulas[n % 3](n + variant), { displayMode: n % 2 === variant })).join('');
}
