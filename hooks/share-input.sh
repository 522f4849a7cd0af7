    jarvis_input=
    while IFS= read -r jarvis_line; do jarvis_input="$jarvis_input$jarvis_line
"; done
    printf %s "$jarvis_input" | @COMMAND@
    # What follows reads the same input.
    [ -z "$jarvis_input" ] || exec <<END
${jarvis_input%?}
END
