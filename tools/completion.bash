# Completion for bash, and for zsh after `bashcompinit`. It asks the programs what they take.
# shellcheck disable=SC2207

_sprig() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    local command=("${COMP_WORDS[0]}")
    if [[ ${command[0]##*/} == sprig && $COMP_CWORD -gt 1 ]]; then
        command+=("${COMP_WORDS[1]}")
    fi
    # The shell makes a word of the sign in --option=value.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=

    if [[ $previous == --target-env ]]; then
        choices=$("${command[@]}" --target-env= 2>&1 | sed -n 's/.*choose from://p')
    elif [[ $previous == --emit ]]; then
        choices="text binary spvasm c"
    elif [[ $word == -* ]]; then
        choices=$("${command[@]}" --help 2>/dev/null | sed -n 's/^  \(-[-a-z0-9]*\).*/\1/p')
    elif [[ ${command[0]##*/} == sprig && $COMP_CWORD -eq 1 ]]; then
        choices=$("${command[@]}" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
    fi
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _sprig sprig sprig-opt sprig-translate
