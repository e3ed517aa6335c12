# Bash completion for compute-compare. Commands, options and their choices come from --help.
_compute_compare() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} help commands choices
  # Bash makes a word of the "=" in --name=value.
  if [[ $word == = ]]; then word=; elif [[ $option == = ]]; then option=${COMP_WORDS[COMP_CWORD - 2]}; fi

  help=$("${COMP_WORDS[0]}" --help)
  commands=$(sed -nE '/^Subcommands:/I,/^Examples:/s/^  ([a-z]+)  .*/\1/p' <<<"$help")
  if grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
    help=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help)
  fi

  if [[ $word == -* ]]; then
    choices=$(grep -oE -- '--[a-z_-]+' <<<"$help" | sort -u)
  elif [[ $option == --* ]]; then
    choices=$(awk -v name="$option" '$1 == name && $2 ~ /^[a-z].*[|,]/ { print $2 }' <<<"$help" | tr '|,' '  ')
  elif ((COMP_CWORD == 1)); then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _compute_compare compute-compare
