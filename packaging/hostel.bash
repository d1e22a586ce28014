# Completion for bash. Commands and options come from the program's own help.

_hostel() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if ((COMP_CWORD == 1)); then
    choices="$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p') --help --version"
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z-]+' | sort -u)
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _hostel hostel
