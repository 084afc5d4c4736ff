#compdef unnoise
# The command lists what may come next. Where it lists nothing, that is the name of a file.
local -a offered=(${(f)"$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#offered)); then compadd -a offered; else _files; fi
