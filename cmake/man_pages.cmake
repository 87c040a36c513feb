# Turns the --help of each program in PROGRAMS into a man page in FOLDER, so the two cannot differ.

function(write_page name)
    execute_process(COMMAND ${ARGN} --help OUTPUT_VARIABLE help RESULT_VARIABLE status ERROR_QUIET)
    if(NOT status EQUAL 0)
        return() # An optional program that was not built.
    endif()
    set(help "${help}" PARENT_SCOPE)
    string(REPLACE "\\" "\\e" text "${help}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REGEX MATCH "\n\n([^.]*)" summary "${text}")
    string(REPLACE "\n" " " summary "${CMAKE_MATCH_1}")

    string(REGEX REPLACE "\nExamples:\n.*" "" body "${text}")
    string(REGEX REPLACE ".*\nExamples:\n" "" examples "${text}")
    string(REGEX REPLACE "\n(['.])" "\n\\\\&\\1" body "${body}")
    string(REGEX REPLACE "^Usage: ([^\n]*)\n\n" ".SH SYNOPSIS\n\\1\n.SH DESCRIPTION\n" body "${body}")
    string(REGEX REPLACE "\n\n([A-Z][^\n]*):\n" "\n.SS \"\\1\"\n" body "${body}")
    string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)?) *" "\n.TP\n.B \\1\n" body "${body}")
    string(REGEX REPLACE "\n+ +" "\n\\\\&" body "${body}")
    string(TOUPPER ${name} title)
    file(WRITE "${FOLDER}/${name}.1"
         ".TH ${title} 1 \"\" \"sprig ${VERSION}\"\n.SH NAME\n${name} \\- ${summary}\n"
         "${body}.SH EXAMPLES\n.nf\n${examples}.fi\n")
endfunction()

write_page(sprig-translate "${PROGRAMS}/sprig-translate")
write_page(sprig-opt "${PROGRAMS}/sprig-opt")
write_page(sprig "${PROGRAMS}/sprig")

string(REGEX MATCH "Commands:(\n  [^\n]*)*" listing "${help}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${listing}")
foreach(command IN LISTS commands)
    string(STRIP "${command}" command)
    set(page sprig-${command})
    if(command STREQUAL "opt")
        set(page sprig-opt-command) # The drop-in has the plain name.
    endif()
    write_page(${page} "${PROGRAMS}/sprig" ${command})
endforeach()
