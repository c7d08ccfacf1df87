# The build step of rayscope_embed.
set(code "#include \"core/files.hpp\"\n\nnamespace rayscope {\nconst TextFiles& ${FUNCTION}() {\n")
string(APPEND code "static const TextFiles files = {\n")
foreach(path IN LISTS FILES)
    file(RELATIVE_PATH name ${FOLDER} ${path})
    file(READ ${path} text)
    string(APPEND code "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}};\nreturn files;\n}\n}\n")
