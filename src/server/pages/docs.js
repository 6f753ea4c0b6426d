const swagger = /** @type {(options: object) => void} */ (Reflect.get(window, "SwaggerUIBundle"));

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
// With a validator, the page would send this server's address to another site.
swagger({ url: "openapi.json", dom_id: "#reference", validatorUrl: null, deepLinking: true });

export {};
