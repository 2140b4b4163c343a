# bash completion for h5press. Options come from the command's own help.
_h5press() {
    local current=${COMP_WORDS[COMP_CWORD]} words=
    if [ "$COMP_CWORD" -eq 1 ]; then
        words="advise compare doctor inspect repack run suggest verify --help --version"
    else
        case ${COMP_WORDS[COMP_CWORD - 1]} in
        --codec) words="keep gzip deflate zstd predict predict:2 none bitshuffle-lz4 bitshuffle-zstd
            blosc-lz4 blosc-lz4hc blosc-blosclz blosc-zlib blosc-zstd bzip2 lz4 lzf" ;;
        --chunks) words="keep auto" ;;
        --access) words="balanced series slices" ;;
        --dtype) words="float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64" ;;
        *)
            [[ $current == -* ]] || return 0
            words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z0-9-]+' | sort -u)
            ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _h5press h5press
