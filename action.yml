name: steerproof
description: Checks an agent runtime with steerproof, or merges the shards of a check, and writes the job summary.
inputs:
  target:
    description: A bundled target, or the path of an adapter file. Needed unless there is "merge", or "--exec" or "--acp" in "args".
    default: ""
  shard:
    description: One part of the search, such as 2/4.
    default: ""
  merge:
    description: A folder with the results of all shards. With this, nothing is checked.
    default: ""
  args:
    description: More arguments, separated by spaces or line breaks, such as "--time 5m".
    default: ""
  out:
    description: The folder for the reports and the counterexamples.
    default: steerproof-out
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TARGET: ${{ inputs.target }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ inputs.out }}
      run: |
        read -rd '' -a args <<< "$ARGS" || true
        if [ -n "$MERGE" ]; then
          # The evidence has copies of a runtime's data, which may use that name too.
          mapfile -t results < <(find "$MERGE" -regex '.*/data-\(at-crash-[0-9]+\|at-end\|after-recovery\)' -prune -o -name result.json -print)
          args=(merge "${results[@]}" "${args[@]}")
        elif [ -n "$TARGET" ] || [[ " ${args[*]}" =~ " --"(exec|acp) ]]; then
          args=(check ${TARGET:+"$TARGET"} --out "$OUT" ${SHARD:+--shard "$SHARD"} "${args[@]}")
        else
          echo 'error: there is nothing to check. Set the input "target" to your adapter file.' >&2
          exit 3
        fi
        status=0
        npx --no steerproof "${args[@]}" --report json="$OUT/result.json" --report junit="$OUT/junit.xml" \
          --report html="$OUT/report.html" --report markdown="$OUT/summary.md" || status=$?
        if [ -f "$OUT/summary.md" ]; then cat "$OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
