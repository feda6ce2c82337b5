import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Packages } from '../engine/targets/adapter.ts'

const FEATURES_OFF =
  `plugins remote_plugin plugin_sharing plugin_discovery_prefetch recommended_plugins apps tool_suggest
  statsig_gates remote_control api_key_model_discovery daemon_auto_start daemon_updates in_app_updates in_app_browser
  browser_use browser_use_external computer_use image_generation skill_mcp_dependency_install workspace_dependencies
  memories hooks shell_snapshot code_mode_host code_mode_prewarm realtime_conversation system_proxy_fallback
  model_catalog_lookup enable_request_compression shell_tool unified_exec multi_agent`.split(/\s+/)

export const CODEX_ENV: Record<string, string> = { CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED: '1' }

/** Codex with the loopback model, and with all that contacts anything else or runs commands switched off. */
export const codexConfig = (modelUrl: string, model: string): string => `
model = ${JSON.stringify(model)}
model_provider = "loopback"
check_for_update_on_startup = false
web_search = "disabled"
allow_login_shell = false
approval_policy = "never"
sandbox_mode = "read-only"
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
agents.enabled = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
${FEATURES_OFF.map((feature) => `features.${feature} = false`).join('\n')}

[model_providers.loopback]
name = "loopback"
base_url = ${JSON.stringify(modelUrl)}
wire_api = "responses"
requires_openai_auth = false
supports_websockets = false
request_max_retries = 0
stream_max_retries = 0
`

/** A thread's settings for tools that need approval. Codex asks before a tool of an MCP server, and never before a dynamic one. */
export const askingFor = (tools: readonly string[], mcpUrl: string): object => ({
  approval_policy: 'on-request',
  'mcp_servers.engine': { url: mcpUrl, required: true, enabled_tools: tools, default_tools_approval_mode: 'prompt' },
})

/** The program itself. Its launcher costs a start of Node, and would make a full disk a fatal signal. */
export function codexProgram(packages: Packages): string {
  const vendor = join(packages.find(`@openai/codex-${process.platform}-${process.arch}`).folder, 'vendor')
  const programs = readdirSync(vendor, { recursive: true, encoding: 'utf8' })
  return join(vendor, programs.findLast((path) => path.endsWith('/codex')) ?? 'codex')
}
