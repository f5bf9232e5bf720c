/** Scripts for the shells. Completion asks `clt __complete`, so a script that was saved to a file never goes stale. */

type Shell = "bash" | "zsh" | "fish";

// zsh reserves `status`, and `path` is its PATH.
const posixWrapper = `clt() {
  local clt_file clt_code clt_folder
  clt_file="$(mktemp "\${TMPDIR:-/tmp}/clt-cwd.XXXXXX")" || return
  clt_code=0
  command clt --cwd-file "$clt_file" "$@" || clt_code=$?
  clt_folder=
  IFS= read -r clt_folder < "$clt_file" || :
  command rm -f -- "$clt_file"
  if [ -n "$clt_folder" ] && [ "$clt_folder" != "$PWD" ]; then
    builtin cd -- "$clt_folder" || return
  fi
  return "$clt_code"
}`;

const fishWrapper = `function clt
    set -l file (mktemp); or return
    command clt --cwd-file $file $argv
    set -l code $status
    read -l folder <$file
    command rm -f -- $file
    if test -n "$folder"; and test "$folder" != "$PWD"
        cd $folder; or return
    end
    return $code
end`;

const completions: Record<Shell, string> = {
  bash: `_clt() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("$(printf %q "\${line%%$'\\t'*}")")
  done < <(command clt __complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _clt clt`,
  zsh: `#compdef clt
_clt() {
  local line
  local -a found
  for line in \${(f)"$(command clt __complete "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    found+=("\${\${line//:/\\\\:}/$'\\t'/:}")
  done
  _describe -V clt found || _files
}
if [[ $funcstack[1] == _clt ]]; then
  _clt "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _clt clt
fi`,
  fish: `function __clt_complete
    set -l typed (commandline -ct)
    set -l words (commandline -opc)
    set -e words[1]
    set -l found (command clt __complete $words "$typed" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$typed"
    end
end
complete -c clt -f -k -a '(__clt_complete)'`,
};

export const shellInit = ({ shell }: { shell: Shell }) => ({ script: shell === "fish" ? fishWrapper : posixWrapper });

export const completion = ({ shell }: { shell: Shell }) => ({ script: completions[shell] });
