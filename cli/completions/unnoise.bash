# shellcheck shell=bash
# The command lists what may come next. Where it lists nothing, that is the name of a file.
_unnoise() {
    local word
    COMPREPLY=()
    while read -r word; do
        COMPREPLY+=("$word")
    done < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _unnoise unnoise
