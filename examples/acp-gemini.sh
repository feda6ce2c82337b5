#!/bin/sh
# Starts Gemini CLI for `steerproof check --acp`, with all switched off that would contact anything else.
set -eu
: "${STEERPROOF_MODEL_URL:?this overwrites settings in HOME, so only steerproof may run it}"

mkdir -p "$HOME/.gemini"
cat > "$HOME/.gemini/settings.json" << 'END'
{
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "security": { "auth": { "selectedType": "gemini-api-key" }, "folderTrust": { "enabled": false } },
  "tools": { "useRipgrep": false }
}
END
# No second process, and no keychain.
export GEMINI_CLI_NO_RELAUNCH=1 GEMINI_FORCE_FILE_STORAGE=true

# It would read the settings and the .env of the folder that it starts in.
program=$(realpath "$(command -v "${1:-gemini}")")
cd "$STEERPROOF_DATA_DIR"
# With no model named, it asks the model which one to use.
exec "$program" --acp --model model-large
