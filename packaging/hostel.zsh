#compdef hostel
# Completion for zsh. Commands and options come from the program's own help.

if ((CURRENT == 2)); then
  local -a subcommands=(${(f)"$($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
  _describe command subcommands
elif [[ $PREFIX == -* ]]; then
  compadd -- ${(fu)"$($words[1] $words[2] --help 2>/dev/null | grep -oE -- '--[a-z-]+')"}
else
  _files
fi
