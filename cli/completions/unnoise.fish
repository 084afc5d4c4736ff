# The command lists what may come next. Where it lists nothing, that is the name of a file.
function __unnoise_offers
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    set -l program $words[1]
    set -e words[1]
    $program --complete $words "$partial" 2>/dev/null
end
complete -c unnoise -n 'count (__unnoise_offers) >/dev/null' -f -a '(__unnoise_offers)'
