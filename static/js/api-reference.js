const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followTheme);
followTheme();

SwaggerUIBundle({
  dom_id: "#reference",
  spec: JSON.parse(document.getElementById("schema").textContent),
  deepLinking: true,
  docExpansion: "none", // the headings are then a table of contents
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // the default is a service on the internet
});
