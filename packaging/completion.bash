# Bash completion for Kernelscope. Its words come from the program that is being completed.
# The helpers share the locals `program`, `help`, `arguments`, `quote` and `cur` of _kernelscope.

_kernelscope_ask() {
    "$program" "$@" 2>/dev/null
}

# The first word of each line of `kernelscope list [WHAT]`.
_kernelscope_list() {
    _kernelscope_ask list "$@" | awk '/^[^ ]/ { print $1 }'
}

# Offers each line of standard input, between $1 and $2, if that goes on from the current word.
_kernelscope_offer() {
    local word
    while read -r word; do
        [[ $word && ${1-}$word == "$cur"* ]] && COMPREPLY+=("${1-}$word${2-}")
    done
}

_kernelscope_files() {
    local cur=$quote$cur
    _filedir "$@"
}

# A section of `kernelscope list SIM`, for the sim on the command line. A plug-in is never asked,
# as that would run its code.
_kernelscope_section() {
    local word sims target=()
    sims=$(_kernelscope_list; _kernelscope_list lessons)
    for word in "${arguments[@]}"; do
        if [[ $word == *.cl || $word == *.cu ]] || grep -qixF -- "$word" <<<"$sims"; then
            target+=("$word")
        fi
    done
    ((${#arguments[@]} > 0)) || target=("${sims%%$'\n'*}") # The first sim is the default.
    ((${#target[@]} > 0)) || return 0
    __expand_tilde_by_ref 'target[0]'
    _kernelscope_ask list "${target[0]}" | sed -n "/^$1\$/,/^\$/p"
}

_kernelscope_names() {
    _kernelscope_section "$1" | awk '/^  [^ ]/ { print $1 }'
}

# The values of a parameter that has a few named ones.
_kernelscope_choices() {
    _kernelscope_section parameters | awk -v name="$1" '
        is_next { sub(/;.*/, ""); if (gsub(/, /, "\n") && !/[^ \n] /) print; exit }
        /^  [^ ]/ && $1 == name { is_next = 1 }'
}

_kernelscope_devices() {
    _kernelscope_ask devices | awk '!/not available/ { print $1 }'
}

# Completes the value of an option. $1 is its long name, and $2 what --help calls the value.
_kernelscope_value() {
    case "$1 $2 $cur" in
    '--preset '*) _kernelscope_offer < <(_kernelscope_names presets) ;;
    '--y '*) _kernelscope_offer < <(_kernelscope_names observables) ;;
    --set\ *\ *=* | --over\ *\ *=*)
        _kernelscope_offer "${cur%%=*}=" < <(_kernelscope_choices "${cur%%=*}")
        ;;
    '--set '* | '--over '*) _kernelscope_offer '' '=' < <(_kernelscope_names parameters) ;;
    *' ID[/KERNEL] '*/*) _kernelscope_offer "${cur%%/*}/" < <(_kernelscope_names kernels) ;;
    *' ID'*) _kernelscope_offer < <(_kernelscope_devices) ;;
    *' STEP:COMMAND '*:*) _kernelscope_offer "${cur%%:*}:" < <(_kernelscope_list commands) ;;
    *' BUFFER=FILE'*' '*=*) cur=${cur#*=} && _kernelscope_files ;;
    *' BUFFER=FILE'*) _kernelscope_offer '' '=' < <(_kernelscope_names buffers) ;;
    *' FILE.'*) _kernelscope_files "${2#FILE.}" ;;
    *' FILE '*) _kernelscope_files ;;
    *' DIR '*) _kernelscope_files -d ;;
    esac
}

# Completes a word that belongs to no option, by the `kernelscope SUBCOMMAND ...` lines of --help.
_kernelscope_argument() {
    local forms expected
    forms=$(sed -n '/Options:$/q; s/^  kernelscope \([a-z]\)/\1/p' <<<"$help" | sed 's/  .*//')
    if ((${#arguments[@]} == 0)); then
        _kernelscope_offer < <(cut -d ' ' -f 1 <<<"$forms"; _kernelscope_list; _kernelscope_list lessons; _kernelscope_list tours)
        _kernelscope_files '@(ini|npz|cl|cu|so)'
    elif forms=$(awk -v name="${arguments[0]}" '$1 == name' <<<"$forms") && [[ $forms ]]; then
        expected=$(awk -v place=$((${#arguments[@]} + 1)) '{ print $place }' <<<"$forms" |
            tr -d '[]' | tr '|' '\n')
        _kernelscope_offer < <(grep '^[a-z]' <<<"$expected")
        case $expected in
        *ASSIGNMENT*)
            _kernelscope_offer < <(_kernelscope_list puzzles)
            _kernelscope_files cu
            ;;
        *SIM*)
            _kernelscope_offer < <(_kernelscope_list; _kernelscope_list lessons)
            _kernelscope_files '@(cl|cu|so)'
            ;;
        *DIR*) _kernelscope_files -d ;;
        *) [[ $forms == *SUBMISSION* || ($forms == *SIM* && ${#arguments[@]} == 2) ]] && _kernelscope_files ;;
        esac
    elif ((${#arguments[@]} == 1)); then
        _kernelscope_files # The sim's INPUT.
    fi
}

_kernelscope() {
    # shellcheck disable=SC2034 # _init_completion sets `prev` too.
    local cur prev words cword
    _init_completion -n =: || return
    local program=${words[0]} help
    __expand_tilde_by_ref program
    help=$(_kernelscope_ask --help) || return

    # Each option, by either of its names, gives its long name and the name of its value.
    local -A long=() takes=()
    local line pattern='^  ((-[[:alnum:]]), )?(--[[:alnum:]-]+)(=([^ ]+))?'
    while IFS= read -r line; do
        [[ $line =~ $pattern ]] || continue
        long[${BASH_REMATCH[3]}]=${BASH_REMATCH[3]}
        long[${BASH_REMATCH[2]:-${BASH_REMATCH[3]}}]=${BASH_REMATCH[3]}
        takes[${BASH_REMATCH[3]}]=${BASH_REMATCH[5]}
    done <<<"$help"

    local word option='' arguments=()
    for word in "${words[@]:1:cword-1}"; do
        if [[ $option ]]; then
            option=''
        elif [[ $word != -* ]]; then
            arguments+=("$word")
        elif [[ ${long[$word]-} && ${takes[${long[$word]}]} ]]; then
            option=${long[$word]}
        fi
    done
    if [[ ! $option && $cur == --*=* ]]; then
        option=${cur%%=*} cur=${cur#*=}
    fi

    # Bash replaces only what follows the last = or :, unless the word is in quotes.
    local quote=''
    [[ $cur == [\'\"]* ]] && quote=${cur:0:1} cur=${cur:1}
    if [[ $option ]]; then
        _kernelscope_value "$option" "${takes[$option]-}"
    elif [[ $cur == -* ]]; then
        _kernelscope_offer < <(printf '%s\n' "${!takes[@]}")
    else
        _kernelscope_argument
    fi
    [[ $quote ]] || COMPREPLY=("${COMPREPLY[@]#"${cur%"${cur##*[=:]}"}"}")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}

complete -F _kernelscope kernelscope
