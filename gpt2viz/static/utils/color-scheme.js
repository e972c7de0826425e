/** Makes `body.dark` follow the system's color scheme. On the live page, Gradio does this. */
export function syncColorScheme() {
  const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
  const applyColorScheme = () => document.body.classList.toggle("dark", darkSchemeQuery.matches);
  darkSchemeQuery.addEventListener("change", applyColorScheme);
  applyColorScheme();
}
