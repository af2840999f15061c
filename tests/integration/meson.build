subdir('recording')
subdir('commands')
subdir('stacks')
subdir('names')
