#!/bin/sh
# Starts opencode for `steerproof check --acp`, with all switched off that would contact anything else.
set -eu
: "${STEERPROOF_MODEL_URL:?this overwrites settings in HOME, so only steerproof may run it}"

for feature in AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG \
  EMBEDDED_WEB_UI FFF AUTOCOMPACT; do
  export "OPENCODE_DISABLE_$feature=1"
done
export OPENCODE_PURE=1 OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER=true npm_config_offline=true

config=$HOME/.config/opencode
mkdir -p "$config/node_modules" "$HOME/bin"
cat > "$config/opencode.json" << 'END'
{
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false, "snapshot": false, "lsp": false, "formatter": false, "share": "disabled",
  "server": { "mdns": false },
  "enabled_providers": ["loopback"],
  "experimental": {
    "policies": [
      { "action": "provider.use", "effect": "deny", "resource": "*" },
      { "action": "provider.use", "effect": "allow", "resource": "loopback" }
    ]
  },
  "provider": {
    "loopback": {
      "npm": "@ai-sdk/openai-compatible",
      "options": { "baseURL": "{env:STEERPROOF_MODEL_URL}", "apiKey": "none" },
      "models": { "model-large": { "tool_call": true, "limit": { "context": 1000000, "output": 1000 } } }
    }
  },
  "model": "loopback/model-large",
  "agent": { "title": { "disable": true } },
  "permission": { "webfetch": "deny", "websearch": "deny", "steerproof_publish": "ask" }
}
END
# Two downloads have no switch. It skips its plugin package if that looks installed, and ripgrep if there is an `rg`.
echo '{ "packages": { "": { "dependencies": { "@opencode-ai/plugin": "*" } } } }' > "$config/package-lock.json"
printf '#!/bin/sh\nexit 1\n' > "$HOME/bin/rg"
chmod +x "$HOME/bin/rg"
export PATH="$HOME/bin:$PATH"

program=$(realpath "$(command -v "${1:-opencode}")")
cd "$STEERPROOF_DATA_DIR"
exec "$program" acp --hostname 127.0.0.1
