foreach name : ['activity', 'flame-layout', 'lanes', 'marks', 'outline', 'plots', 'short-name', 'wait-lanes']
  unit_tests += [[name, files('test-@0@.c'.format(name)), analysis_dep]]
endforeach
