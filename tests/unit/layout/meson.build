foreach name : ['activity', 'flame-layout', 'lanes', 'outline', 'short-name']
  unit_tests += [[name, files('test-@0@.c'.format(name)), analysis_dep]]
endforeach
