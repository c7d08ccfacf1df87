# shellcheck shell=bash
# Bash completion for rayscope. Commands, options and values all come from the program's own --help.

# _rayscope_values OPTION <HELP: the words that OPTION takes. Fails if it takes no value.
_rayscope_values() {
    awk -v wanted="$1" '
        function choices(list, prefix,    words, count, i) {
            sub(/;.*/, "", list)
            if (list !~ /^[a-z0-9-]+(, [a-z0-9-]+)* or [a-z0-9-]+$/) return
            count = split(list, words, /, | or /)
            for (i = 1; i <= count; ++i) print prefix words[i]
        }
        /^  -/ && index("," $1 ",", "," wanted ",") && $0 ~ /^  [^ ]+ [^ ]/ {
            value = $2
            count = split(value, words, "|")
            for (i = 1; i <= count; ++i) if (words[i] ~ /^[a-z]+$/) print words[i]
            sub(/^.*  /, "")
            choices($0, "")
        }
        /^   +[a-z]+: / { axes[$1] = $0 }
        END {
            if (value ~ /^AXIS/) for (axis in axes) {
                list = axes[axis]
                sub(/^[^:]*: /, "", list)
                sub(/:/, "", axis)
                if (value ~ /=/) choices(list, axis "="); else print axis
            }
            exit value == ""
        }'
}

_rayscope() {
    # Bash breaks words at "=", so they are taken from the line.
    local words commands command=view help choices=''
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}."
    local current=${words[-1]%.} previous=${words[-2]}
    commands=$("$1" --help | sed -nE '/^Subcommands/,$s/^  ([a-z-]+).*/\1/p')
    grep -qxFe "${words[1]}" <<<"$commands" && command=${words[1]}
    help=$("$1" "$command" --help 2>/dev/null) || help=''

    if choices=$(_rayscope_values "$previous" <<<"$help"); then
        :
    elif [[ $current == -* ]]; then
        choices=$(sed -nE 's/^  (-[^ ]+).*/\1/p' <<<"$help" | tr , ' ')
    elif ((${#words[@]} == 2)); then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
    [[ $current != *=* || $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#*=}")
}

# Where nothing above fits, names of files do.
complete -o default -F _rayscope rayscope
